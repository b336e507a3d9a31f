"""SMO, step by step: the pair, its box and line, and the dual rising to meet the primal."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from svmviz.app.blocks import Block, box, message, player, stat
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import (
    Label,
    explained,
    live_chart,
    round_up,
    sample_of,
    side_by_side,
    suitable,
)
from svmviz.app.ideas.duality import HINGE, Duality, marked_scene
from svmviz.app.layout import Panel
from svmviz.app.plots import picture
from svmviz.app.state import State
from svmviz.app.training import result_for
from svmviz.data.dataset import Array
from svmviz.experiment.definition import MOST_SMO_STEPS
from svmviz.experiment.formatting import number, percent
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Fit, Result
from svmviz.figures.scene import Area, Axis, Layer, Line, Marks, Rule, Scene
from svmviz.figures.window import Window
from svmviz.model.basis import Basis
from svmviz.model.losses import best_intercept
from svmviz.model.settings import Settings
from svmviz.model.smo import PairStep, smo

MOST_ROWS = 40
QUICK_STEPS = 250  # what fits in a frame
CHECKED_EVERY = 25  # steps
MET = 1e-4  # the duality gap, as a share of J, at which the replay ends
AROUND_BOX, SMALLEST_BOX = 0.15, 0.45  # as shares of the axes, before those are rounded up
PAST_PEAK = 1.5  # times the first peak: the room for a box that holds it
HIGHEST = 3.2  # times the optimum: the top of the chart of J and D
COLOURS = {"i": "variance", "j": "bias"}


@dataclass(frozen=True, eq=False)
class Climb:
    """A run of SMO. The arrays begin with the start, α = 0, and so are one longer than `steps`."""

    steps: list[tuple[int, int, float, float]]  # as `PairStep`, whose α is in `alphas`
    alphas: Array
    intercepts: Array  # the best b for each α
    primals: Array
    duals: Array

    @property
    def gaps(self) -> Array:
        return np.maximum(1 - self.duals / self.primals, 0)

    @property
    def has_met(self) -> bool:
        return bool(self.gaps[-1] <= MET)

    def step(self, count: int) -> PairStep:
        return PairStep(*self.steps[count - 1], self.alphas[count])


def climb(problem: Problem, settings: Settings, most_steps: int) -> Climb:
    """Until the dual meets the primal. Every row of `problem` is a training row."""
    basis = Basis(problem.Z, problem.y, settings, problem.weights)
    every, y, lam, delta = np.arange(basis.rows), basis.targets.Y[0], settings.lam, settings.delta
    K = basis.space.block(every, every)
    bounds = np.full(basis.rows, basis.weigh(settings.loss_weight(basis.total_weight)))

    def measured(alphas: Array) -> Array:
        scores = (alphas * y) @ K / lam
        length = (alphas * y * scores).sum(axis=1) / 2  # (λ/2) ‖w‖²
        b = best_intercept(scores, y, delta, basis.weights)
        slack = np.maximum(0, delta - y * (scores + b[:, None]))
        return np.array([b, slack @ bounds + length, delta * alphas.sum(axis=1) - length])

    routine = islice(smo(K, y, bounds, lam, delta), most_steps)
    steps: list[PairStep] = []
    values = [measured(np.zeros((1, basis.rows)))]
    while more := list(islice(routine, CHECKED_EVERY)):
        _, primals, duals = latest = measured(np.array([step.alpha for step in more]))
        met = np.flatnonzero(duals >= (1 - MET) * primals)
        count = met[0] + 1 if len(met) else len(more)
        steps += more[:count]
        values.append(latest[:, :count])
        if len(met):
            break
    alphas = np.array([np.zeros(basis.rows), *(step.alpha for step in steps)])
    return Climb([step[:4] for step in steps], alphas, *np.hstack(values))


def result_after(optimum: Result, run: Climb, count: int) -> Result:
    """The model after `count` steps, with the optimum beside it."""
    problem, settings = optimum.problem, optimum.settings
    basis = Basis(problem.Z, problem.y, settings, problem.weights)
    # Exported with the last α, since the first has no support vector for a kernel to stand on.
    betas = run.alphas[[count, -1]] * basis.targets.Y / settings.lam
    w = np.array([[basis.space.combine(beta)] for beta in betas])
    parameters, intercepts, centre_rows = basis.export(w, run.intercepts[[count, -1], None])
    scores = basis.space.scores(w[0, 0])
    f = scores + run.intercepts[count]
    slack = np.maximum(0, settings.delta - basis.targets.Y[0] * f)
    model = basis.model(
        settings,
        centre_rows,
        parameters=parameters[0],
        intercepts=intercepts[0],
        norms=np.sqrt([max(betas[0] @ scores, 0)]),
        train_scores=f[:, None],
        loss_sum=float(np.sum(basis.weigh(1) * slack)),
        objective=float(run.primals[count]),
        alpha=run.alphas[[count]],
        gap=float(run.gaps[count]),
        converged=True,
        timed_out=False,
    )
    fit = Fit(model, optimum.fit.rows, f[:, None], None, 0.0)
    return replace(optimum, fit=fit, beside=optimum.fit)


def panel(frame: Frame) -> Panel:
    suitable(frame, plane=False, strings=True)
    settings = frame.settings(**HINGE)
    problem, sampling = sample_of(frame, settings, MOST_ROWS)
    optimum = result_for(frame, settings, "smo", problem)
    run, is_whole = frame.work.now(climb, problem, settings, QUICK_STEPS), True
    if not run.has_met:
        longer = frame.work.later(climb, problem, settings, MOST_SMO_STEPS)
        run, is_whole = longer or run, bool(longer)
    total = len(run.steps)
    count = min(frame.experiment.view.smo_step, total)
    step = run.step(count) if count else None
    duality = Duality(result_after(optimum, run, count))

    def seek(state: State, steps: int) -> State:
        # The end stays the end when a slider changes how far that is.
        return state.set("view", smo_step=MOST_SMO_STEPS if steps == total else steps)

    def draw(window: Window) -> Scene:
        scene = marked_scene(duality, window, is_optimal=False)
        pair = [
            Marks(f"Point {name}", duality.places(np.array([row])), "ring", 30, COLOURS[name], 3.5)
            for name, row in zip("ij", step[:2] if step else (), strict=False)
        ]
        return replace(scene, layers=[*scene.layers, *pair])

    words = (
        "SMO climbs the dual two α's at a time. Σ α y must stay 0, so the pair can only slide "
        "along a line. Along it the dual is a parabola: SMO jumps to the peak, or stops at the "
        f"edge of the box. Press play to watch the dual rise to meet the primal. {sampling}"
    )
    plane = picture(frame, "idea", "The model", problem, duality.result, draw)
    frame.models["The model"] = optimum  # what can be exported is a trained model
    charts = {
        "pair": _pair_chart(frame, duality, run, count),
        "climb": _climb_chart(frame, run, count, optimum),
    }
    facts: dict[str, Any] = duality.facts | {"smo_steps": count, "optimum": optimum.model.objective}
    return Panel(
        [side_by_side(frame, {"plane": plane, **charts})],
        explanation=explained(words),
        headline=_numbers(run, count, optimum),
        player=player("smo", f"Step {count:,} of {total:,}", total + 1, count, seek, "SMO step"),
        warning=_unfinished(run) if is_whole else None,
        facts=facts if is_whole and not optimum.provisional else {},
    )


def _numbers(run: Climb, count: int, optimum: Result) -> Block:
    return box(
        "stats centred",
        stat("Dual D", number(run.duals[count]), look="normal"),
        stat("Primal J", number(run.primals[count])),
        stat("Duality gap", percent(run.gaps[count]), "J − D, as a share of J."),
        stat("Exact trainer's J", number(optimum.model.objective)),
    )


def _unfinished(run: Climb) -> Block | None:
    if run.has_met:
        return None
    cause = "SMO is slow" if len(run.steps) == MOST_SMO_STEPS else "Rounding hides the optimum"
    words = (
        f"The replay stops after {len(run.steps):,} steps, with a gap of {percent(run.gaps[-1])}. "
        f"{cause} when C is large or the features are not scaled."
    )
    return message(words, "hint")


def _pair_chart(frame: Frame, duality: Duality, run: Climb, count: int) -> Block:
    step = run.step(count) if count else None
    bounds = duality.bounds[[step.i, step.j]] if step else np.full(2, duality.bounds.max())
    square = bounds * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    layers: list[Layer] = [
        Area("Box", [square], "accent", 0.08),
        Line("Edges", [square], "muted", 1.5, legend=False),
    ]
    reach, finding = _reach(duality, run), "At the start every α is 0."
    if step:
        pair, result = [step.i, step.j], duality.result
        way = np.where(result.problem.y[pair] == result.positive, 1, -1) * (1, -1)
        before, after = run.alphas[count - 1, pair], step.alpha[pair]
        far = 3 * reach  # beyond the picture
        peak = before + min(step.peak, far) * way
        layers += [
            Line("Σ α y = 0", [before + np.outer((-far, far), way)], "muted", 1.5, "dash"),
            Line("Cut off", [np.array([after, peak])], "bias", 3, "dot", legend=False),
            Line("Step", [np.array([before, after])], "accent", 5, legend=False),
            Marks("Before", before[None], "ring", 13, "accent", 2.5),
            Marks("Peak", peak[None], "diamond", 24, "bias", 2),
            Marks("After", after[None], "ring", 13, "accent", 0),
        ]
        finding = "The peak is inside the box."
        if step.taken < step.peak:
            finding = f"Clipped to {percent(step.taken / step.peak)} of the way to the peak."
    span = -AROUND_BOX * reach, (1 + AROUND_BOX) * reach
    across, up = (Axis(f"α of point {point}", span) for point in "ij")
    lid = (0, bounds[1] + AROUND_BOX / 2 * reach)
    labels = [Label(f"α = {duality.bound_name}", lid, "muted", "left")]
    return live_chart(
        frame, "pair", "The pair", (across, up), lambda _: layers, finding=finding, labels=labels
    )


def _reach(duality: Duality, run: Climb) -> float:
    """Where the axes end. C does not move the first peak, so the box is seen to shrink past it."""
    bound = duality.bounds.max()
    first_peak = run.step(1).peak if run.steps else 0
    return round_up(np.clip(PAST_PEAK * first_peak, bound, bound / SMALLEST_BOX))


def _climb_chart(frame: Frame, run: Climb, count: int, optimum: Result) -> Block:
    """As shares of the optimum, on a round number of steps: the axes then seldom move."""
    total, best = len(run.steps), optimum.model.objective
    end = round_up(max(total, 10))
    shown = np.unique(np.linspace(0, total, 200).round().astype(int))
    layers: list[Layer] = [
        Line("Optimum", [np.array([(0, 1), (end, 1)])], "muted", 1.2, "dot", legend=False),
        Rule("Now", count),
    ]
    for name, values, colour in (("Primal J", run.primals, "ink"), ("Dual D", run.duals, "accent")):
        xy = np.column_stack([np.arange(total + 1), np.minimum(values / best, 10 * HIGHEST)])
        so_far = xy[np.append(shown[shown < count], count)]
        layers += [
            Line(f"{name}, to come", [xy[shown]], colour, 1.5, opacity=0.25, legend=False),
            Line(name, [so_far], colour, 2.8),
            Marks(f"{name} now", xy[[count]], "ring", 10, colour, 0, legend=False),
        ]
    across = Axis("Step", (-0.03 * end, 1.03 * end))
    up = Axis("Share of the optimum", (-0.05, HIGHEST), percent=True)
    labels = [Label("optimum", (0.97 * end, 0.8), "muted", "right")]
    caption = "The optimum always lies between them."
    reading = f"J is {number(run.primals[count])} and D is {number(run.duals[count])}."
    return live_chart(
        frame,
        "climb",
        "J and D",
        (across, up),
        lambda _: layers,
        caption=caption,
        reading=reading,
        labels=labels,
    )
