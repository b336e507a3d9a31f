"""Bias and variance, measured on many training sets."""

from functools import partial
from types import ModuleType

from svmviz.app.blocks import Block
from svmviz.app.controls import model_controls, scoring_control
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built, lay_out
from svmviz.app.pages.bias_variance import classes, regression


def page(frame: Frame) -> Block:
    controls = model_controls(frame, scoring_control(frame))
    return lay_out(controls, built(partial(_panel, frame)))


def brief_panel(frame: Frame) -> Panel:
    """The current setting alone, without the curves, which take far longer to measure."""
    return _for_task(frame).brief_panel(frame)


def _panel(frame: Frame) -> Panel:
    return _for_task(frame).panel(frame)


def _for_task(frame: Frame) -> ModuleType:
    return regression if frame.problem().task_entry.predicts_numbers else classes
