"""What the pages of bias and variance have in common, for classes and for regression."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from svmviz.app.blocks import Block, box, message, progress, stat, text
from svmviz.app.frame import Frame
from svmviz.app.readouts import NOT_YET
from svmviz.experiment.result import for_trainer
from svmviz.model.settings import Settings

NOT_CONVERGED = "Some models did not converge. Lower C, or scale the features."


def exact_settings(frame: Frame) -> Settings:
    return for_trainer(frame.settings(), "exact")


def after_first_results(frame: Frame) -> Callable[..., Any]:
    """The way to ask for the curves, behind which nobody's bundle and terms should queue."""
    return frame.work.known if frame.work.is_waiting else frame.work.later


def sum_of_terms(
    names: Sequence[str], signs: str, values: Sequence[str] | None, meanings: Mapping[str, str]
) -> Block:
    """`signs` stand between the terms. `values` is None while they are being measured."""
    parts: list[Block | None] = []
    for sign, name, value in zip(
        ["", *signs], names, values or [NOT_YET] * len(names), strict=True
    ):
        parts += [text(sign, "sign") if sign else None, stat(name, value, meanings[name])]
    return box("stats sum", *parts)


def verdict(diagnosis: Block | None, done: int, total: int, *, converged: bool) -> list[Block]:
    blocks = [
        diagnosis or box("diagnosis", message("Measuring…", "verdict")),
        progress(done, total),
    ]
    return blocks if converged else [message(NOT_CONVERGED), *blocks]
