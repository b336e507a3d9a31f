"""Still pictures: of a fitted model, and of the results of `tune` and `bias_variance`."""

import json
from dataclasses import replace
from textwrap import wrap
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from svmviz.analysis.tuning import Tuning
from svmviz.data.dataset import Array, DataError, Matrix, dense
from svmviz.data.names import listed, plain_names
from svmviz.data.preparation import Recipe
from svmviz.errors import UserError
from svmviz.experiment.definition import DataChoice
from svmviz.experiment.prepare import has_similar_ranges, prepare
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Fit, Result
from svmviz.experiment.tuning import cell_name
from svmviz.export.pictures import picture
from svmviz.figures.bias_variance import decomposition_scene
from svmviz.figures.caption import SCALING_NOTES
from svmviz.figures.decision import decision_scene
from svmviz.figures.plotly_figure import escaped, plotly_figure
from svmviz.figures.scene import Marks, Scene
from svmviz.figures.tuning import map_scene
from svmviz.model.fitted import Model
from svmviz.model.labels import check_labels
from svmviz.model.tasks import TASKS
from svmviz.notebook.rows import features_of, labels_for

WIDTH, HEIGHT, SHORT_HEIGHT = 760, 560, 330  # pixels
CAPTION_LETTERS = 105  # a line


def plot(model: Any, X: Any, y: Any = None, *, focus: Any = None) -> Figure:
    """A fitted `SVM`, `SVR` or `OneClassSVM` over the rows X, as the Lab would draw it.

    The rows need not be those that it was trained on: a row is ringed only if it is one of the
    model's support vectors. `model` may also be a pipeline that ends in one, or a fitted
    search. With more than two classes, `focus` is the pair of classes whose margins are shown, or
    just one of them.
    """
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import check_is_fitted

    from svmviz.model.estimator import KernelMachine

    if isinstance(y, str) and y in getattr(X, "columns", ()):
        X, y = X.drop(columns=y), X[y]
    model, is_transformed = getattr(model, "best_estimator_", model), False
    while isinstance(model, Pipeline):
        is_transformed |= len(model) > 1
        X, model = model[:-1].transform(X) if len(model) > 1 else X, model[-1]
    if not isinstance(model, KernelMachine):
        raise UserError(
            f"model must be a fitted svmviz.SVM, SVR or OneClassSVM, not {type(model).__name__}."
        )
    check_is_fitted(model)

    problem, trained = _problem(model, X, y), model.model_
    run, replay = trained.run, model.replay
    coded = replace(trained, classes=np.arange(len(trained.classes)))
    rows = _training_rows(model, problem)
    result = Result(
        problem,
        trained.settings,
        Fit(coded, rows, coded.scores(problem.Z), None, 0),
        focus=_pair(focus, trained.classes),
        record=run.record_at(replay) if run and replay is not None else None,
    )
    scene = decision_scene(result)
    # A step's batch is made of training rows, which these may not be.
    layers = [item for item in scene.layers if not isinstance(item, Marks) or item.width]
    note = "Features as the pipeline's last step sees them." if is_transformed else None
    title = scene.title.replace(SCALING_NOTES["none"], note) if note else scene.title
    return Figure(_plotly(replace(scene, layers=layers, title=title), HEIGHT))


def _problem(model: Any, X: Any, y: Any) -> Problem:
    if hasattr(model, "preparation_"):  # it is the Lab's
        rows, preparation = features_of(X, model.schema), model.preparation_
        names, features = list(model.schema.names), model.schema.columns
    else:
        rows = model._new_rows(X)
        features = rows.shape[1] if rows.ndim == 2 else 1
        rows = dense(rows) if features <= 2 else rows
        preparation = Recipe().fit(rows)
        names = list(map(str, getattr(X, "columns", plain_names(features))))
    count, classes, task = rows.shape[0], model.model_.classes, TASKS[model.task]
    labels = labels_for(count, y) if task.label else np.zeros(count, int)
    check_labels(labels)
    if task.label:
        labels = _codes(labels.tolist(), classes, "y") if len(classes) else task.coded(labels)[0]
    return replace(
        prepare(DataChoice(source="blank")),
        X=rows,
        y=labels,
        task=model.task,
        label_name=name if isinstance(name := getattr(y, "name", None), str) else "y",
        is_train=np.ones(count, dtype=bool),
        ids=np.arange(count),
        row_numbers=np.arange(1, count + 1),
        edited=np.zeros(count, dtype=bool),
        classes=list(map(str, classes)),
        feature_names=names,
        source_features=features,
        shared_unit=preparation.scaler.method == "none" and has_similar_ranges(rows),
        preparation=preparation,
        total_rows=count,
    )


def _pair(focus: Any, classes: Array) -> tuple[int | None, int | None]:
    if focus is None:
        return None, None
    labels = list(focus) if isinstance(focus, tuple | list) else [focus]
    if len(labels) not in (1, 2):
        raise UserError(f"focus must be one class or a pair, not {focus!r}.")
    codes = _codes(labels, classes, "focus").tolist()
    return codes[0], codes[-1]


def _codes(labels: list[Any], classes: Array, name: str) -> Array:
    known = {label: code for code, label in enumerate(classes.tolist())}
    if unknown := [label for label in dict.fromkeys(labels) if label not in known]:
        raise DataError(
            f"{name} has {listed(unknown, show=repr)}, but the model's classes are "
            f"{listed(list(known), 20, repr)}."
        )
    return np.array([known[label] for label in labels])


def _training_rows(model: Any, problem: Problem) -> Array:
    """For each row that the model was trained on, its place in the problem, or −1.

    A model remembers only its support vectors and landmarks, and only those carry a sign.
    """
    trained: Model = model.model_
    vectors = getattr(model, "prepared_support_vectors_", model.support_vectors_)
    remembered = dict(zip(model.support_.tolist(), _keys(vectors), strict=True))
    if trained.landmarks is not None:
        remembered |= zip(trained.landmarks.tolist(), _keys(trained.centres), strict=True)
    keys, places = _keys(problem.Z), np.full(len(trained.train_scores), -1)
    if len(keys) == len(places) and all(keys[row] == key for row, key in remembered.items()):
        places[list(remembered)] = list(remembered)  # which tells equal rows apart
        return places
    unclaimed: dict[Any, list[int]] = {}
    for place in reversed(range(len(keys))):
        unclaimed.setdefault(keys[place], []).append(place)
    for row, key in remembered.items():
        if unclaimed.get(key):
            places[row] = unclaimed[key].pop()
    return places


def _keys(X: Matrix) -> list[Any]:
    """Equal for equal rows, whether they are held sparse or dense."""
    if X.ndim == 1:
        return X.tolist()
    from scipy.sparse import csr_array

    rows = csr_array(X, copy=True)
    rows.eliminate_zeros()
    rows.sort_indices()
    indices = rows.indices.astype(np.int64)
    spans = map(slice, rows.indptr[:-1], rows.indptr[1:])
    return [(indices[span].tobytes(), rows.data[span].tobytes()) for span in spans]


def displayed(result: Any) -> dict[str, Any]:
    """A result's picture for a notebook: plotly's, and an SVG for viewers that lack plotly."""
    is_map = isinstance(result, Tuning)
    scene = _map(result) if is_map else decomposition_scene(result)
    figure = _plotly(scene, HEIGHT if is_map else SHORT_HEIGHT)
    return {
        "application/vnd.plotly.v1+json": json.loads(Figure(figure).to_json()),
        # Given a PNG, plotly's own renderer would show that in the figure's place.
        "image/svg+xml": picture(scene, "svg").decode(),
    }


def _map(tuning: Tuning) -> Scene:
    scene = map_scene(tuning)
    return replace(scene, title=f"{scene.title} Best choice: {cell_name(tuning, *tuning.chosen)}.")


def _plotly(scene: Scene, height: int) -> dict[str, Any]:
    """With its caption, which the app sets outside the figure."""
    figure = plotly_figure(scene)
    layout, lines = figure["layout"], wrap(scene.title, CAPTION_LETTERS)
    layout["margin"] |= {"t": 36, "b": layout["margin"]["b"] + 18 * len(lines) + 10}
    caption = {
        "text": "<br>".join(map(escaped, lines)),
        **{"xref": "paper", "x": 0, "yref": "paper", "y": 0, "yanchor": "top", "yshift": -50},
        **{"align": "left", "showarrow": False},
    }
    layout |= {"width": WIDTH, "height": height, "template": {}, "annotations": [caption]}
    return figure
