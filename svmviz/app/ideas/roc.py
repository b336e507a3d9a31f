"""Rare classes: the threshold, what it finds, and the ROC curve of all thresholds."""

from typing import Any

from svmviz.analysis import metrics
from svmviz.app.blocks import box, stat
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import explained, side_by_side, suitable
from svmviz.app.judgement import judged, roc_readout
from svmviz.app.layout import Panel
from svmviz.app.plots import picture
from svmviz.app.readouts import warning
from svmviz.app.training import result_for
from svmviz.experiment.judgement import Judgement
from svmviz.experiment.report import NOT_YET, Report
from svmviz.figures.classes import threshold_scene
from svmviz.figures.decision import places
from svmviz.figures.scene import Scene
from svmviz.figures.window import Window
from svmviz.lessons.facts import FACTS, facts_of

SHOWN = ("test_accuracy", "recall", "false_alarms", "balanced_accuracy")


def panel(frame: Frame) -> Panel:
    suitable(frame, plane=False, strings=True)
    result, threshold = result_for(frame, frame.settings()), frame.experiment.view.threshold
    judgement = judged(frame, result)
    rates, name = _rates(judgement, threshold), result.problem.classes[result.positive]
    words = (
        f"The model says {name} where f is above a threshold, usually 0. Recall is the share of "
        f"{name} rows that it finds, and a false alarm is any other row that it takes for one. "
        "The ROC curve shows that trade at every threshold. These numbers are measured "
        f"{judgement.rows}."
    )

    def draw(window: Window) -> Scene:
        return threshold_scene(result, window, places(result.problem, result), threshold)

    plane = picture(frame, "idea", "The model", result.problem, result, draw)
    labels = {name: FACTS[name].label for name in SHOWN} | {"test_accuracy": "Accuracy"}
    missing = NOT_YET if judgement.scores is None else "–"
    stats = [stat(labels[n], FACTS[n].written(rates[n]) if rates else missing) for n in SHOWN]
    is_known = judgement.scores is not None and not result.provisional
    return Panel(
        [side_by_side(frame, {"plane": plane, "curves": roc_readout(frame, Report(judgement))})],
        explanation=explained(words),
        headline=box("stats centred", *stats),
        warning=warning(result),
        facts=facts_of(result) | rates if is_known else {},
    )


def _rates(judgement: Judgement, threshold: float) -> dict[str, Any]:
    """Empty unless rows of both classes have been scored."""
    if judgement.scores is None:
        return {}
    is_positive, f = judgement.y == judgement.result.positive, judgement.scores[:, 0]
    if not (curve := metrics.roc(is_positive, f)):
        return {}
    false_share, recall = curve.at(threshold)
    return {
        "test_accuracy": float(((f > threshold) == is_positive).mean()),
        "recall": recall,
        "false_alarms": int(((f > threshold) & ~is_positive).sum()),
        "balanced_accuracy": (recall + 1 - false_share) / 2,
        "auc": curve.area,
    }
