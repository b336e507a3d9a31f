"""A model in numbers and words."""

import math
from collections.abc import Sequence

from svmviz.app.blocks import Block, box, heading, message, stat, table, text
from svmviz.experiment.formatting import number, percent, task_score
from svmviz.experiment.result import Result
from svmviz.export.script import sklearn_call
from svmviz.model.fitted import heaviest_weights
from svmviz.model.shortfall import is_short, trouble

NOT_YET = "…"
HEAVIEST_SHOWN = 10
WEIGHTS_SPELLED_OUT = 4
TOO_NARROW = 3.5  # times below the usual σ
NEARLY_ALL = 0.8


def headline(result: Result, held_out: Sequence[Block] = ()) -> Block:
    """`held_out` takes the place of the plain accuracy on the held-out rows."""
    problem, task = result.problem, result.problem.task_entry
    name = task.score_name
    train = stat(f"Train {name}", task_score(task, result.score(train=True)))
    test = stat(
        f"{problem.held_out.capitalize()} {name}", task_score(task, result.score(train=False))
    )
    if task.has_labels:
        own = _of_the_margin(result) if task.has_classes else _of_the_tube(result)
        stats = [train, *(held_out or [test]), *own, _excess(result) if result.is_descent else None]
    else:
        stats = [*_bounded_by_nu(result), test]
    look = "stats" + " sum" * (not task.has_labels) + " provisional" * bool(result.provisional)
    return box(look, *stats)


def _of_the_margin(result: Result) -> list[Block]:
    problem = result.problem
    width = support = "–"
    if result.has_margin:
        width = number(result.margin_width, 3)
        count = int(result.model.is_support[result.column].sum())
        support = NOT_YET if result.provisional else f"{count:,}"
    space = "in scaled units" if problem.recipe.scaling != "none" else "in the axes' units"
    if not result.settings.kernel_entry.is_linear:
        space = "in the kernel's feature space"
    whose = "" if result.is_binary else f" For {problem.classes[result.positive]} against the rest."
    ringed, meaning = "Support vectors", "Training points with α > 0."
    if result.is_descent:
        ringed, meaning = "Inside margin", "Training points with y f ≤ δ. Descent has no α."
    return [
        stat("Margin width", width, f"2δ / ‖w‖, {space}.{whose}"),
        stat(ringed, support, meaning + whose),
    ]


def _of_the_tube(result: Result) -> list[Block]:
    ringed, meaning = "Support vectors", "Training points on or outside the tube, with α > 0."
    if result.is_descent:
        ringed, meaning = "Outside tube", "Training points with |y − f| ≥ ε. Descent has no α."
    return [
        stat("Tube", f"±{number(result.model.tube, 3)}", "ε, in the label's own units."),
        stat(ringed, NOT_YET if result.provisional else f"{len(result.model.support):,}", meaning),
    ]


def _bounded_by_nu(result: Result) -> list[Block | None]:
    support, pieces = float(result.model.is_support.mean()), result.pieces
    return [
        stat("Outliers", percent(result.score(train=True)), "Training rows with f < 0."),
        text("≤", "sign"),
        stat("ν", percent(result.settings.nu)),
        text("≤", "sign"),
        stat("Support vectors", percent(support), "Training rows on the edge or outside it."),
        stat("Pieces", f"{pieces.count:,}", "Each is a cluster.") if pieces else None,
    ]


def summary(result: Result) -> str:
    """The headline as a sentence."""
    task = result.problem.task_entry
    if not task.has_classes:
        return f"Train {task.score_name}: {task_score(task, result.score(train=True))}."
    words = f"{percent(result.accuracy(train=True))} of the training rows are right"
    if (held_out := result.accuracy(train=False)) is not None:
        words += f", and {percent(held_out)} of the {result.problem.held_out} rows"
    return f"{words}."


def excess_in_short(share: float) -> str:
    return percent(share) if share < 10 else f"×{number(share + 1, 2)}"


def _excess(result: Result) -> Block:
    share, shown, look = result.excess, NOT_YET, ""
    if result.optimum and share is not None and not result.provisional:
        shown = excess_in_short(share)
        look = "bad" if is_short(result.model.objective, result.optimum.model.objective) else ""
    return stat("J above optimum", shown, "How far descent still has to go.", look)


def warning(result: Result, *, of_descent: bool = True) -> Block | None:
    """What went wrong in training, if anything did."""
    fits = [result.fit if of_descent else None, result.optimum]
    if words := next((words for fit in fits if fit and (words := trouble(fit.model))), None):
        return None if result.provisional else message(words)
    return _no_line_helps(result) or _too_narrow(result)


def _no_line_helps(result: Result) -> Block | None:
    problem = result.problem
    if result.is_descent or result.is_binary or result.model.norms[result.column] > 0:
        return None  # with two classes, it is the model that predicts one class for everything
    name = problem.classes[result.positive]
    return message(f"No hyperplane helps to tell {name} from the rest: its best w is 0.", "hint")


def _too_narrow(result: Result) -> Block | None:
    """In a plane, a narrow kernel's islands are plain to see. The score view hides them."""
    problem, settings = result.problem, result.settings
    if problem.can_draw or not settings.kernel_entry.has_width:
        return None
    usual = problem.usual_sigma(settings)
    if settings.width > usual / TOO_NARROW:
        return None
    symptom = "Nearly every training row is a support vector"
    if not result.has_margin:
        symptom = "The model cannot generalise"
    elif len(result.model.support) < NEARLY_ALL * len(result.fit.rows):
        return None
    cause = f"at σ = {settings.width:g}, these rows are too far apart to influence each other"
    return message(f"{symptom}: {cause}. Try σ near {float(f'{usual:.1g}'):g}, or Auto.", "hint")


def objective(result: Result) -> Block:
    settings, model = result.settings, result.model
    loss = settings.task_entry.objective if result.has_margin else "log(1 + exp(−y f))"
    mean = settings.reduction == "mean"
    weighted = settings.class_weight != "none" or result.problem.weights is not None
    lines = [f"J = {'(C/m)' if mean else 'C'} Σ {'weight · ' * weighted}{loss} + (λ/2) ‖w‖²"]
    if not settings.task_entry.has_labels:
        lines = [f"J = Σ {'weight · ' * weighted}{loss} + ν m b + ½ ‖w‖²"]
    if result.provisional:
        lines.append(f"  = {NOT_YET}")
    elif not settings.task_entry.has_labels:
        lines.append(f"  = {number(model.objective)}, with b = {number(model.intercepts[0])}")
    else:
        weight = f"({settings.C:g}/{result.total_weight:g})" if mean else f"{settings.C:g}"
        squares = math.fsum(norm * norm for norm in model.norms.tolist())
        lines.append(
            f"  = {weight} × {number(model.loss_sum)} + ({settings.lam:g}/2) × {number(squares)}"
            f" = {number(model.objective)}"
        )
        lines += _weights(result)
    call = None if result.provisional else sklearn_call(result)
    return box(
        "readout",
        heading("Objective" if result.is_binary else "Objective, summed over the classes"),
        text("\n".join(lines), "formula"),
        text(_other_names(result), "caption"),
        heading("The same model in scikit-learn"),
        text(call or NOT_YET, "formula code"),
    )


def _other_names(result: Result) -> str:
    """What the textbooks call this model."""
    kernel, task = result.settings.kernel_entry, result.problem.task_entry
    if task.predicts_numbers:
        spread = f"{result.problem.label_name} ({number(result.model.label_spread, 3)})"
        return f"Support vector regression. J and ε count in standard deviations of {spread}."
    if not task.has_labels:
        return "A one-class SVM: a hyperplane that parts the rows' features φ(x) from the origin."
    kind = "A soft-margin SVM" if result.has_margin else "Logistic regression"
    if kernel.is_linear:
        return f"{kind}, whose separator is the hyperplane w·x + b = 0."
    words = f"{kind}, whose separator is a hyperplane in the kernel's features φ(x)."
    if kernel.is_gaussian:
        words += (
            f" The Gaussian is also called RBF, with γ = 1/(2σ²) = {result.settings.gamma:.4g}."
        )
    return words


def _weights(result: Result) -> list[str]:
    """w and b in the user's own units, for checking homework."""
    if not result.hyperplanes or len(result.problem.encoded_names) > WEIGHTS_SPELLED_OUT:
        return []
    w, b = (part[result.column] for part in result.hyperplanes)
    units = "" if result.problem.recipe.scaling == "none" else " in the data's units"
    return [f"w = ({', '.join(number(weight, 5) for weight in w)}), b = {number(b, 5)}{units}"]


def heaviest(result: Result) -> Block | None:
    """What a linear model, or one of substrings, has learned."""
    problem = result.problem
    if problem.is_plane or problem.is_line:  # the picture and w say it all
        return None
    weights = heaviest_weights(result.model, problem.encoded_names, result.column, HEAVIEST_SHOWN)
    if not weights:
        return None
    kind = "substring" if problem.is_text else "weight"
    rows = [["Substring" if problem.is_text else "Feature", "Weight"]]
    rows += [[name, number(weight, 3)] for name, weight in weights]
    whose = f" (positive for {problem.classes[result.positive]})" if problem.classes else ""
    title = f"Heaviest {kind}s{whose}"
    scaled = problem.recipe.scaling != "none"
    note = text("On the scaled features, so that they compare.", "caption") if scaled else None
    return box("readout", heading(title), table(title, rows), note)
