"""What a host's Share menu offers of the screen, and under which names."""

import re
from dataclasses import replace

from svmviz.app.state import State
from svmviz.app.visit import OnScreen, Visit
from svmviz.errors import UserError
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.figures.scene import Scene
from svmviz.model.settings import Settings

LABS_MODEL = "The Lab's model, at its optimum"  # for a page that shows no single model


def model_titles(visit: Visit) -> dict[str, str]:
    """By name: the models on screen, or else the Lab's if there are rows for one."""
    try:
        visit.state.problem().require_rows()
    except UserError:
        return {}
    models = visit.on_screen.models
    titles = {
        name: f"{name if len(models) > 1 else result.settings.kernel_entry.title}, "
        + (f"at step {result.step:,} of descent" if result.is_descent else "at its optimum")
        for name, result in models.items()
    }
    return titles or {LABS_MODEL: LABS_MODEL}


def labs_model(state: State) -> tuple[Problem, Settings]:
    """The arguments of `run` that give `LABS_MODEL`."""
    settings = replace(state.experiment.settings, trainer="exact")
    return state.problem(settings.kernel), settings


def model_named(shown: OnScreen, name: str) -> Result:
    if name not in shown.models:
        raise UserError("That model has left the page.")
    return shown.models[name]


def figure_named(shown: OnScreen, name: str) -> Scene:
    if name not in shown.scenes:
        raise UserError("That figure has left the page.")
    return shown.scenes[name]


def file_stem(name: str) -> str:
    return "-".join(re.findall(r"\w+", name.lower()))
