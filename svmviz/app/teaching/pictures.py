"""What a step can show: the pages' panels, without what would distract from the lesson."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from svmviz.app.ideas.table import IDEAS
from svmviz.app.live.blocks import Block
from svmviz.app.pages import advice, bias, compare, lab, tune
from svmviz.app.stage import Blocks, Panel
from svmviz.app.visit import Visit
from svmviz.experiment.value import Experiment
from svmviz.lessons.facts import Runs
from svmviz.lessons.lesson import Step


def _lab(visit: Visit, *, descent: bool) -> Panel:
    # Only adding points needs the toolbar, to choose their class.
    panel = lab.panel(visit, tools=visit.state.get("tool") == "add")
    main = _having(panel.main, "tools", "picture", "player" if descent else "")
    side = _having(panel.side, "history") if descent else []
    # Where there is no model, a hint stands among the headline numbers.
    notes = [child for stats in _having(panel.main, "stats") for child in stats.children]
    return Panel([*main, *_having([*notes, *panel.side], "message")], side, facts=panel.facts)


def _idea(name: str, visit: Visit) -> Panel:
    """A 3-D picture gets the whole width, in place of sharing it with the flat one."""
    panel = IDEAS[name].panel(visit)
    pair, *rest = panel.main
    in_space = _having(pair.children, "space") if pair else []
    return replace(panel, main=[*in_space, *rest]) if in_space else panel


def _having(blocks: Blocks, *names: str) -> list[Block]:
    """The blocks whose kind, or one of whose classes, is named."""

    def words(block: Block) -> set[str]:
        return {block.kind, *block.props.get("attributes", {}).get("class", "").split()}

    return [block for block in blocks if block and words(block) & set(names)]


PANELS: dict[str, Callable[[Visit], Panel]] = {
    "model": partial(_lab, descent=False),
    "descent": partial(_lab, descent=True),
    "compare": compare.panel,
    "bias": bias.brief_panel,
    "map": tune.panel,
    "advice": partial(advice.panel, can_load=False),
    **{name: partial(_idea, name) for name in IDEAS},
}


def runs_of(visit: Visit, step: Step) -> Runs | None:
    """The facts of the step's own two experiments, wherever the student has moved the sliders."""
    before, after = (_facts(visit, step.show, run) for run in (step.before, step.after))
    return {"before": before, "after": after} if before and after else None


def _facts(visit: Visit, show: str, experiment: Experiment) -> dict[str, Any]:
    key = "facts", show, experiment
    if known := visit.work.known(key):
        return known
    offstage = Visit(experiment)
    offstage.work = visit.work
    facts = PANELS[show](offstage).facts
    return visit.work.keep(key, facts) if facts else {}
