"""Finding a region that holds most rows, with no labels (Schölkopf and others, 2001)."""

from typing import Any, ClassVar

import numpy as np

from svmviz.data.dataset import Array
from svmviz.model.labels import Targets
from svmviz.model.losses import EDGE, Loss
from svmviz.model.multiclass import Scheme
from svmviz.model.spec import Spec
from svmviz.model.tasks.sklearn_form import TOLERANCE, Blueprint, Form
from svmviz.model.tasks.task import DESCENT_SETTINGS, Coding, Task


class Outliers(Task):
    title = "Outliers"
    primer = (
        "With no labels, the model draws a region, f ≥ 0, that holds all but a share ν of the "
        "points. The rest are outliers. As σ shrinks, the region breaks into clusters."
    )
    first_data = "clusters"
    estimator = "OneClassSVM"
    parameters: ClassVar = {
        "nu": Spec("ν", "The largest share of rows left outside.", 0.1, low=0.01, high=1, most=1)
    }
    sliders = ("nu", "sigma")
    unused: ClassVar = {
        **Task.unused,
        **dict.fromkeys(("C", "lam", "delta", "reduction"), "For outliers, ν takes its place."),
        **dict.fromkeys(
            ("trainer", *DESCENT_SETTINGS), "Outliers are found by the exact trainer alone."
        ),
    }

    picture = "region"
    headline = ("support_share", "pieces")
    facts = ("outlier_rows", "pieces")
    readouts = ("shares",)
    meaning = "f ≥ 0 in the region"
    hyperplane = "Edge", "{f} = 0"
    notes: ClassVar = {"train_outliers": "at most ν", "support_share": "at least ν"}

    label = None

    def coding(self, labels: Array, name: str, chosen: tuple[int, ...]) -> Coding:
        return Coding([], lambda own: np.zeros(len(own), int))

    def written(self, values: Array, classes: list[str]) -> list[str]:
        return np.where(values < 0, "outlier", "inlier").tolist()

    loss = EDGE
    objective = "Σ {loss} + ν m b + ½ ‖w‖²"
    may_move_origin = False  # the rows are set against the origin itself

    def targets(self, y: Any, rows: int, *, multiclass: str, standardise: bool) -> Targets:
        return Targets(np.zeros((1, rows)), np.zeros(rows, int))

    def terms(self, y: Array, c: Array, loss: Loss, nu: float) -> dict:
        total = float(np.cumsum(c * nu)[-1])  # in LIBSVM's order, whose last digit can pick b
        return {"target": 0 * c, "low": 0 * c, "high": c, "total": total}

    def predict(self, scores: Array, classes: Array) -> Array:
        """−1 for an outlier, and 1 otherwise."""
        return np.where(scores[..., 0] < 0, -1, 1)

    score_key, score_title = "outliers", "Outliers"

    def credits(self, y: Array, predicted: Array) -> Array:
        return (predicted < 0).astype(float)

    imports: ClassVar = {"OneClassSVM": "sklearn.svm"}
    label_code = ""
    score_code = "np.mean(predicted[part] < 0)"

    def prediction_code(self, scheme: Scheme) -> list[str]:
        return ["predicted = np.where(f < 0, -1, 1)"]

    def sklearn_form(self, blueprint: Blueprint) -> Form | None:
        nu = blueprint.write(blueprint.parameters["nu"])
        return Form(
            f"OneClassSVM(nu={nu}, {blueprint.kernel}, {TOLERANCE})",
            (
                "f = model.decision_function(X)",
                "# A row on the edge is inside. Its f is 0, to within LIBSVM's rounding.",
                "f[abs(f) < 1e-6 * (1 + abs(f).max()) + 3e-8 * abs(model.offset_)] = 0",
            ),
        )
