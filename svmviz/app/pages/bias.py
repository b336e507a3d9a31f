"""Bias and variance, measured on many training sets."""

from functools import partial
from typing import Any

from svmviz.analysis.curves import CURVE_CS, CURVE_SIGMAS, Point, curve_point, learning_sizes
from svmviz.analysis.diagnosis import Diagnosis
from svmviz.app.blocks import Block, box, button, heading, message, progress, stat, text
from svmviz.app.bundle import bundle
from svmviz.app.controls import model_controls
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built, lay_out
from svmviz.app.measurements import Curves
from svmviz.app.plots import chart
from svmviz.app.readouts import NOT_YET
from svmviz.app.state import State
from svmviz.experiment.problem import Problem
from svmviz.experiment.study import Study
from svmviz.experiment.value import DataChoice
from svmviz.experiment.words import terms_that_add_up
from svmviz.figures.scene import Axis
from svmviz.figures.variance import errors_scene, terms_scene
from svmviz.model.settings import KERNELS, Settings
from svmviz.model.spec import specs

MEANINGS = {
    "Error": "A single model's error on unseen rows, on average.",
    "Noise": "The Bayes error, which no model can avoid.",
    "Bias": "The majority vote's error, beyond the noise.",
    "Bias, with noise": "The majority vote's error. The noise is unknown here, so it is included.",
    "Unbiased variance": "Models going wrong where the vote is right.",
    "Biased variance": "Models getting right what the vote gets wrong, which helps.",
}


def page(frame: Frame) -> Block:
    return lay_out(model_controls(frame), built(partial(panel, frame)))


def study_of(problem: Problem, choice: DataChoice) -> Study:
    return Study.of(problem, choice)


def _study(frame: Frame, settings: Settings) -> tuple[Study, Block]:
    """How the rows are resampled, and the picture of the models that come of it."""
    problem = frame.problem(settings)
    problem.require_two_classes()
    study = frame.work.now(study_of, problem, frame.experiment.data)
    if problem.is_plane:
        return study, bundle(frame, study, settings)
    described = study.describe(study.rounds, study.rows)
    words = f"{described} Their separators can be drawn only for two features."
    return study, message(words, "hint")


def brief_panel(frame: Frame) -> Panel:
    """The current setting alone, without the curves, which take far longer to measure."""
    settings = frame.settings()
    study, main = _study(frame, settings)
    point = frame.work.later(curve_point, study.source, settings, study.rounds, study.scale)
    facts = vars(point.terms) | {"train_error": point.train_error} if point else {}
    return Panel([main], headline=_sum(point, noise_is_known=study.knows_noise), facts=facts)


def panel(frame: Frame) -> Panel:
    settings = frame.settings()
    study, main = _study(frame, settings)
    curves = Curves(frame, study, settings)
    diagnosis = curves.diagnosis()
    terms, errors, learning = _charts(frame, study, settings, curves)
    stage = [_sum(curves.current, noise_is_known=study.knows_noise), main]
    side = [_diagnosis(frame, diagnosis), progress(curves.answered, curves.asked)]
    below = [*errors, learning]
    if frame.problem().is_plane:
        side += terms
    else:  # the curves take the place of the separators
        stage, below = [*stage, box("below", *terms, *below)], []
    if curves.current and not curves.current.converged:
        side.insert(0, message("Some models did not converge. Lower C, or scale the features."))
    return Panel(stage, side=side, below=below, facts=_facts(curves.current, diagnosis))


def _sum(point: Point | None, *, noise_is_known: bool) -> Block:
    """Error = noise + bias + unbiased variance − biased variance."""
    names = ["Error", "Noise", "Bias"] if noise_is_known else ["Error", "Bias, with noise"]
    names += ["Unbiased variance", "Biased variance"]
    values = terms_that_add_up(point.terms) if point else [NOT_YET] * len(names)
    signs = ["", "=", *"+" * (len(names) - 3), "−"]
    parts = [
        part
        for sign, name, value in zip(signs, names, values, strict=True)
        for part in (text(sign, "sign") if sign else None, stat(name, value, MEANINGS[name]))
    ]
    return box("stats sum", *parts)


def _diagnosis(frame: Frame, found: Diagnosis | None) -> Block:
    remedy = None
    if found and found.slider and found.value:
        label = f"Set {specs(Settings)[found.slider].label} to {found.value:,g}"
        remedy = button(
            "remedy", label, lambda state: state.load(**{str(found.slider): found.value})
        )
    elif found and found.kernel:
        sigma = found.value or frame.experiment.settings.sigma
        label = f"Use the {KERNELS[found.kernel]} kernel"
        remedy = button("remedy", label, partial(State.load, kernel=found.kernel, sigma=sigma))
    return box("diagnosis", message(found.sentence if found else "Measuring…", "verdict"), remedy)


def _charts(
    frame: Frame, study: Study, settings: Settings, curves: Curves
) -> tuple[list[Block], list[Block], Block]:
    def titled(id: str, draw: Any, axis: Axis, points: Any, current: float) -> Block:
        scene = draw(axis, points, current)
        name = scene.title.removesuffix(".")
        return box("readout", heading(name), chart(frame, id, name, scene))

    sliders = [("C", _log_axis("C", CURVE_CS), curves.by_C)]
    if curves.has_sigma:
        sliders.insert(0, ("sigma", _log_axis("σ", CURVE_SIGMAS), curves.by_sigma))
    terms, errors = (
        [
            titled(f"{kind}-{name}", draw, axis, points, getattr(settings, name))
            for name, axis, points in sliders
        ]
        for kind, draw in (("terms", terms_scene), ("errors", errors_scene))
    )
    rows = _log_axis("training rows", learning_sizes(study.source))
    return terms, errors, titled("learning", errors_scene, rows, curves.by_rows, study.rows)


def _log_axis(title: str, values: Any) -> Axis:
    return Axis(title, (min(values) / 1.3, max(values) * 1.3), log=True)


def _facts(point: Point | None, diagnosis: Diagnosis | None) -> dict[str, Any]:
    if not (point and diagnosis):
        return {}
    return vars(point.terms) | {"train_error": point.train_error, "verdict": diagnosis.verdict}
