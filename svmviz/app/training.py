"""A result within one frame: the real one if it is quick, or a provisional one meanwhile."""

from dataclasses import replace

from svmviz.app.visit import Visit
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Fit, Result, fit
from svmviz.model.inputs import check_domain
from svmviz.model.probability import calibrate
from svmviz.model.settings import Settings

FRAME_TIME_LIMIT = 0.06  # seconds
PREVIEW_ROWS = 300
# Until a fit has been timed, one of this many rows times scores is taken to be quick.
SURELY_QUICK = 1000


def result_for(
    visit: Visit, settings: Settings, slot: str = "lab", problem: Problem | None = None
) -> Result:
    """`slot` names the place on the page, whose last model is the warm start."""
    problem = problem or visit.problem(settings.kernel)
    problem.require_two_classes()
    focus, key = visit.experiment.view.focus, ("fit", problem.key, settings)
    kind = problem.view_key, problem.train_rows.bit_length(), settings.kernel, settings.trainer
    last_kind, last = visit.state.get(f"{slot} fit", (None, None))
    attempt = visit.work.known(key) or visit.work.known(("attempt", key))
    if attempt is None:
        check_domain(problem.Z[problem.is_train], settings)
        if _seems_quick(problem, last if kind == last_kind else None):
            attempt = fit(problem, settings, FRAME_TIME_LIMIT, last.optimum if last else None)
            done = not attempt.timed_out
            visit.work.keep(key if done else ("attempt", key), attempt, shared=done)
    if attempt:
        visit.state[f"{slot} fit"] = kind, attempt
    if final := visit.work.later(key, fit, problem, settings):
        return Result(problem, settings, final, focus=focus)
    if attempt and problem.train_rows <= PREVIEW_ROWS:
        return Result(problem, settings, attempt, "Provisional: still training.", focus)
    return replace(_preview(visit, problem, settings), focus=focus)


def _seems_quick(problem: Problem, last: Fit | None) -> bool:
    if problem.train_rows <= PREVIEW_ROWS and problem.thinned is problem:
        return True
    if last:
        return not last.timed_out and last.seconds < FRAME_TIME_LIMIT
    scores = 1 if len(problem.classes) == 2 else len(problem.classes)
    return len(problem.y) * scores <= SURELY_QUICK


def _preview(visit: Visit, problem: Problem, settings: Settings) -> Result:
    thinned, rows = problem.preview(PREVIEW_ROWS)
    # A sum over fewer rows is smaller, so λ shrinks with it to keep the balance.
    share = len(rows) / problem.train_rows if settings.reduction == "sum" else 1
    balanced = replace(settings, lam=settings.lam * share)
    key = "preview", problem.key, settings
    quick = visit.work.now(key, fit, thinned, balanced, FRAME_TIME_LIMIT, None, rows)
    note = f"Provisional: trained on {len(rows):,} of {problem.train_rows:,} rows so far."
    return Result(thinned, settings, quick, note)


def temperature_for(visit: Visit, result: Result) -> float | None:
    """For probability shading; None if that is not wanted, or not ready."""
    if visit.experiment.view.shading != "probability" or result.provisional:
        return None
    problem, settings = result.problem, result.settings
    ask = visit.work.now if result.fit.seconds < FRAME_TIME_LIMIT / 5 else visit.work.later
    rows = problem.is_train
    key = "temperature", problem.key, settings
    return ask(key, calibrate, problem.Z[rows], problem.y[rows], settings)
