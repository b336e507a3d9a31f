"""The one table of model settings."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

from svmviz.errors import UserError
from svmviz.model.kernels import CURVED, KERNELS, Kernel, entry_for
from svmviz.model.losses import CLASS_LOSSES, LOSSES, Loss
from svmviz.model.spec import AUTO, Titles, check_all, setting
from svmviz.model.tasks import CLASSES, DESCENT_SETTINGS, TASKS, Task

MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Settings:
    kernel: str = setting(  # a name in the table or, from Python, a function of (A, B)
        CURVED,
        "Kernel",
        "How two points are compared.",
        choices=Titles(KERNELS),
        takes_function=True,
    )
    C: float = setting(
        1.0, "C", "Price of a point inside its margin.", low=0.01, high=10_000, may_be_infinite=True
    )
    lam: float = setting(1.0, "λ", "Price of large weights; smooths f.", low=0.001, high=100)
    delta: float = setting(1.0, "δ", "Score that each point should reach.", low=0.1, high=10)
    epsilon: float = setting(0.1, "ε", "Errors up to this size are free.", high=1.5)
    nu: float = setting(0.1, "ν", "The largest share of rows left outside.", low=0.01, high=1)
    learning_rate: float = setting(
        0.1, "Learning rate", "Size of each descent step.", low=0.0001, high=1000
    )
    sigma: float | str = setting(
        AUTO, "σ", "How far each point's influence reaches.", low=0.01, high=30, follows_data=True
    )
    degree: int = setting(
        3, "Degree", "Power of the polynomial, or substring length.", kind=int, low=1, high=8
    )
    n_landmarks: int | None = setting(
        None,
        "Landmarks",
        "How many points serve as landmarks.",
        kind=int,
        low=1,
        high=1000,
        optional=True,
    )
    trainer: str = setting(
        "exact",
        "Trainer",
        "Descent takes small downhill steps; exact finds the certified optimum.",
        choices={"descent": "Descent", "exact": "Exact"},
    )
    loss: str = setting(
        "hinge",
        "Loss",
        "The hinge makes an SVM; logistic loss makes logistic regression.",
        choices=Titles(CLASS_LOSSES),
    )
    reduction: str = setting(
        "sum",
        "Reduction",
        "Whether the loss is summed or averaged over the training rows.",
        choices={"sum": "Sum", "mean": "Mean"},
    )
    class_weight: str = setting(
        "none",
        "Class weights",
        "Balanced makes every class count as much as any other, however few its rows.",
        choices={"none": "None", "balanced": "Balanced"},
    )
    steps: int = setting(
        250, "Steps", "How many steps descent takes.", kind=int, low=1, high=20_000
    )
    batch_size: int = setting(
        64, "Batch size", "Rows that each step looks at.", kind=int, low=1, high=1024
    )
    schedule: str = setting(
        "decay",
        "Schedule",
        "Decay fits the step to the problem and adds momentum; constant is the textbook step.",
        choices={"decay": "Decay", "constant": "Constant"},
    )
    start: str = setting(
        "zeros",
        "Start",
        "The weights that descent starts from.",
        choices={"zeros": "Zeros", "normal": "Random normal"},
    )
    random_state: int = setting(
        0, "Training seed", "Seeds the batches, start and landmarks.", kind=int, high=MAX_SEED
    )
    # These two come with the data, so no control, flag or link sets them.
    task: str = CLASSES
    standardises_label: bool = False  # J and ε then count in the label's standard deviations

    def __post_init__(self) -> None:
        check_all(self)
        if self.nu > 1:
            raise UserError(f"nu must be a share above 0 and at most 1, not {self.nu}.")

    @property
    def task_entry(self) -> Task:
        return TASKS[self.task]

    def for_task(self, task: str) -> Self:
        """With all that the task has no use for at its default."""
        wanted: dict[str, Any] = {name: getattr(Settings, name) for name in TASKS[task].unused}
        wanted["task"] = task
        is_ready = all(getattr(self, name) == value for name, value in wanted.items())
        return self if is_ready else replace(self, **wanted)

    @property
    def loss_entry(self) -> Loss:
        return LOSSES[self.task_entry.loss or self.loss]

    @property
    def threshold(self) -> float:
        """δ, or for regression ε."""
        return getattr(self, self.loss_entry.threshold)

    @property
    def kernel_entry(self) -> Kernel:
        return entry_for(self.kernel)

    @property
    def has_margin(self) -> bool:
        return self.loss_entry.has_margin

    @property
    def is_hard(self) -> bool:
        """Whether no row may have slack: the hard margin."""
        return math.isinf(self.C)

    def why_unused(self, name: str) -> str | None:
        """Why the setting `name` has no effect beside the others, or None if it has one."""
        kernel = self.kernel_entry
        if name in ("task", "standardises_label"):
            return "It comes with the data."
        if name in self.task_entry.unused:
            return self.task_entry.unused[name]
        if name in DESCENT_SETTINGS and self.trainer != "descent":
            return "The exact trainer takes no descent steps."
        if name == "random_state" and self.trainer != "descent" and not kernel.on_landmarks:
            return "The optimum does not depend on chance."
        if name == "delta" and not self.has_margin:
            return f"{LOSSES[self.loss].title} loss has no margin."
        if name == "sigma" and not kernel.has_width:
            return f"The {kernel.title.lower()} kernel has no width."
        if name == "degree" and name not in kernel.parameters:
            return f"The {kernel.title.lower()} kernel has no degree."
        if name == "n_landmarks" and not kernel.on_landmarks:
            return "Only the landmarks kernel has landmarks."
        return None

    def loss_weight(self, rows: float) -> float:
        """What one row's loss is multiplied by in J. Weighted `rows` count by their weight."""
        return self.C / rows if self.reduction == "mean" else self.C

    def equivalent_C(self, rows: float) -> float:
        """The C at which scikit-learn finds the same separator."""
        margin = self.delta if self.has_margin else 1.0
        return self.loss_weight(rows) / (self.lam * margin)

    @property
    def width(self) -> float:
        """σ as a number, which it is once `with_sigma` has seen the rows."""
        assert not isinstance(self.sigma, str)
        return self.sigma

    @property
    def gamma(self) -> float:
        return 1 / (2 * self.width**2)
