"""Choosing the rows, features and classes."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from svmviz.app.toolbar.widgets import bound, say
from svmviz.app.visit import Visit
from svmviz.data.builtin import BUILT_IN
from svmviz.data.dataset import Dataset
from svmviz.errors import UserError
from svmviz.experiment.edits import Edits
from svmviz.experiment.source import whole_dataset
from svmviz.experiment.value import DataChoice
from svmviz.model.spec import specs

# The sets that open as a plane, with two features that tell their classes apart fairly well.
OPENING_FEATURES = {"iris": (0, 1), "penguins": (0, 1), "wine": (0, 6), "cancer": (0, 1)}
SIZES = (10, 20, 30, 50, 100, 150, 200, 300, 500, 1000, 2000, 3000, 5000)
EVERY_CLASS, THE_REST = -1, -2


def choose_source(visit: Visit, source: str, **more: Any) -> None:
    fresh = {"features": OPENING_FEATURES.get(source, ()), "classes": (), "edits": Edits()}
    visit.open_undoably(visit.experiment.changed("data", source=source, **(fresh | more)))
    visit.state.pop("tool", None)


def _choose(visit: Visit, name: str, value: Any) -> None:
    """Edits are kept as far as they still mean the same points."""
    edits = visit.experiment.data.edits
    if name in ("features", "classes"):
        edits = Edits()
    elif name == "size":
        edits = Edits(added=edits.added)
    visit.open_undoably(visit.experiment.changed("data", edits=edits, **{name: value}))


def data_options(visit: Visit) -> None:
    choice = visit.experiment.data
    try:
        data = whole_dataset(choice)
    except UserError as error:
        return say(str(error), "warning")

    def setting(widget: Any, name: str, why_not: str = "", **options: Any) -> None:
        spec = specs(DataChoice)[name]
        change = partial(_choose, visit, name)
        options |= {"help": why_not or spec.help, "disabled": bool(why_not)}
        bound(visit, widget, spec.label, getattr(choice, name), change, **options)

    def limits(name: str) -> dict[str, Any]:
        spec = specs(DataChoice)[name]
        return {"min_value": spec.kind(spec.low), "max_value": spec.kind(spec.high)}

    built_in = BUILT_IN.get(choice.source)
    with st.container(width=360):
        if built_in:
            st.caption(built_in.about)
        _feature_pickers(visit, data)
        _class_pickers(visit, data)
        if built_in and built_in.generator:
            setting(st.select_slider, "size", options=sorted({*SIZES, choice.size}))
            setting(st.slider, "noise", step=0.01, **limits("noise"))
        own_split = choice.source == "file" and (choice.test_file or data.X_validation is not None)
        why_not = "Your data brings its own held-out rows." if own_split else ""
        if choice.source == "blank":
            why_not = "Every drawn point is a training point."
        setting(st.slider, "test_size", why_not, step=0.05, format="percent", **limits("test_size"))
        with st.container(horizontal=True, wrap=False):
            setting(st.number_input, "seed", **limits("seed"))
            scalings = specs(DataChoice)["scale"].choices
            why_not = "Strings are not scaled." if data.is_text else ""
            setting(st.selectbox, "scale", why_not, options=scalings, format_func=scalings.get)


def _feature_pickers(visit: Visit, data: Dataset) -> None:
    names, chosen = data.feature_names, visit.experiment.data.features
    if len(names) <= 2:
        return
    bound(
        visit,
        st.segmented_control,
        "Features",
        len(chosen) == 2,
        lambda two: _choose(visit, "features", _first_pair(data) if two else ()),
        options=[True, False],
        format_func={True: "Two, in their plane", False: "All, in the score view"}.get,
        required=True,
    )
    if len(chosen) != 2:
        return

    def pick(axis: int, feature: int) -> None:
        pair = list(chosen)
        pair[axis] = feature
        _choose(visit, "features", chosen[::-1] if pair[0] == pair[1] else tuple(pair))

    options = {"options": range(len(names)), "format_func": names.__getitem__}
    with st.container(horizontal=True, wrap=False):
        for axis, label in enumerate(("Across", "Up")):
            bound(visit, st.selectbox, label, chosen[axis], partial(pick, axis), **options)


def _first_pair(data: Dataset) -> tuple[int, ...]:
    """Features that vary come first: the corner pixels of digits would make an empty plane."""
    return tuple(np.argsort(np.ptp(data.X, axis=0) == 0, kind="stable")[:2].tolist())


def _class_pickers(visit: Visit, data: Dataset) -> None:
    names = dict(enumerate(map(str, np.unique(data.y))))
    if len(names) <= 2:
        return
    chosen = visit.experiment.data.classes
    # In a pair the second class is the positive one, as is a class set against the rest.
    first = chosen[-1] if chosen else EVERY_CLASS
    with st.container(horizontal=True, wrap=False):
        labels = {EVERY_CLASS: f"All {len(names)}", **names}
        bound(
            visit,
            st.selectbox,
            "Classes",
            first,
            lambda index: _choose(visit, "classes", () if index == EVERY_CLASS else (index,)),
            options=labels,
            format_func=labels.get,
        )
        if chosen:
            others = {THE_REST: "the rest", **{i: n for i, n in names.items() if i != first}}
            bound(
                visit,
                st.selectbox,
                "Against",
                chosen[0] if len(chosen) == 2 else THE_REST,
                lambda other: _choose(visit, "classes", (first,) if other < 0 else (other, first)),
                options=others,
                format_func=others.get,
            )
