"""A result in numbers and words."""

import math

from svmviz.app.blocks import Block, box, heading, message, stat, table, text
from svmviz.experiment.result import Result
from svmviz.experiment.words import equivalent_call, number, percent, trouble
from svmviz.model.spec import specs
from svmviz.model.strings import heaviest_substrings

NOT_YET = "…"
SUBSTRINGS_SHOWN = 8
WEIGHTS_SHOWN = 4
TOO_NARROW = 3.5  # times below the usual σ
NEARLY_ALL = 0.8


def headline(result: Result) -> Block:
    held_out = result.problem.held_out.capitalize()
    width = support = "–"
    if result.has_margin:
        width = number(result.margin_width, 3)
        support = NOT_YET if result.provisional else f"{int(result.is_support.sum()):,}"
    space = "in scaled units" if result.problem.scaler.method != "none" else "in the axes' units"
    if result.settings.kernel != "linear":
        space = "in the kernel's feature space"
    stats = [
        stat("Train accuracy", percent(result.accuracy(train=True))),
        stat(f"{held_out} accuracy", percent(result.accuracy(train=False))),
        stat("Margin width", width, f"2δ / ‖w‖, {space}."),
        stat("Support vectors", support, "Training points with α > 0 at the optimum."),
    ]
    if result.is_descent and result.excess is not None:
        look = "bad" if result.excess > 0.1 and not result.provisional else ""
        gap = NOT_YET if result.provisional else _excess(result.excess)
        stats.append(stat("J above optimum", gap, "How far descent still has to go.", look))
    return box("stats provisional" if result.provisional else "stats", *stats)


def _excess(share: float) -> str:
    return percent(share) if share < 10 else f"×{number(share + 1, 2)}"


def warning(result: Result) -> Block | None:
    if words := trouble(result):
        return None if result.provisional else message(words)
    return _too_narrow(result)


def _too_narrow(result: Result) -> Block | None:
    """In a plane, a narrow kernel's islands are plain to see. The score view hides them."""
    problem, settings = result.problem, result.settings
    if problem.is_plane or settings.kernel not in ("gaussian", "landmarks"):
        return None
    usual = min(problem.usual_sigma(settings), specs(settings)["sigma"].high)
    if settings.width > usual / TOO_NARROW:
        return None
    symptom = "Nearly every training row is a support vector"
    if not result.has_margin:
        symptom = "The model cannot generalise"
    elif len(result.model.support) < NEARLY_ALL * len(result.fit.rows):
        return None
    cause = f"at σ = {settings.sigma:g}, these rows are too far apart to influence each other"
    return message(f"{symptom}: {cause}. Try σ near {float(f'{usual:.1g}'):g}.", "hint")


def confusion(result: Result) -> Block:
    problem = result.problem
    train = bool(problem.is_train.all())
    rows = [["True ╲ predicted", *problem.classes]]
    for name, counts in zip(problem.classes, result.confusion(train=train).tolist(), strict=True):
        rows.append([name, *(f"{count:,}" for count in counts)])
    which = "training" if train else problem.held_out
    sample = " drawn" if len(problem.y) < problem.total_rows else ""
    title = f"Confusion on the {which} rows{sample}"
    return box("readout", heading(title), table(title, rows, "confusion"))


def objective(result: Result) -> Block:
    settings, model = result.settings, result.model
    rows = len(model.train_scores)
    loss = "max(0, δ − y f)" if result.has_margin else "log(1 + exp(−y f))"
    mean = settings.reduction == "mean"
    lines = [f"J = {'(C/m)' if mean else 'C'} Σ {loss} + (λ/2) ‖w‖²"]
    if result.provisional:
        lines.append(f"  = {NOT_YET}")
    else:
        weight = f"({settings.C:g}/{rows})" if mean else f"{settings.C:g}"
        squares = math.fsum(norm * norm for norm in model.norms.tolist())
        lines.append(
            f"  = {weight} × {number(model.loss_sum)} + ({settings.lam:g}/2) × {number(squares)}"
            f" = {number(model.objective)}"
        )
        lines += _weights(result)
    call = None if result.provisional else equivalent_call(settings, rows, len(model.classes))
    return box(
        "readout",
        heading("Objective" if result.is_binary else "Objective, summed over the classes"),
        text("\n".join(lines), "formula"),
        heading("The same optimum in scikit-learn"),
        text(call or NOT_YET, "formula code"),
    )


def _weights(result: Result) -> list[str]:
    """w and b in the user's own units, for checking homework."""
    if not result.hyperplanes or len(result.problem.feature_names) > WEIGHTS_SHOWN:
        return []
    w, b = (part[result.column] for part in result.hyperplanes)
    units = "" if result.problem.scaler.method == "none" else " in the data's units"
    return [f"w = ({', '.join(number(weight, 5) for weight in w)}), b = {number(b, 5)}{units}"]


def substrings(result: Result) -> Block | None:
    if result.settings.kernel != "string":
        return None
    heaviest = heaviest_substrings(result.model, result.column, SUBSTRINGS_SHOWN)
    rows = [["Substring", "Weight"], *([part, number(weight, 3)] for part, weight in heaviest)]
    title = f"Heaviest substrings (positive for {result.problem.classes[result.positive]})"
    return box("readout", heading(title), table(title, rows))
