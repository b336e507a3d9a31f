"""Experiments from the whole range of every setting."""

import math

from hypothesis import strategies as st

from svmviz.experiment.definition import SOURCES, DataChoice, Experiment, View
from svmviz.experiment.edits import Edits
from svmviz.model.settings import Settings
from svmviz.model.spec import specs


def values(spec):
    if spec.choices:
        return st.sampled_from(list(spec.choices))
    ends = st.sampled_from([spec.kind(spec.low), spec.kind(spec.high)])
    if spec.kind is int:
        inside = st.integers(int(spec.low), int(spec.high))
    elif spec.low > 0:
        logs = st.floats(math.log(spec.low), math.log(spec.high))
        inside = logs.map(lambda log: min(max(math.exp(log), spec.low), spec.high))
    else:
        inside = st.floats(0, spec.high)
    return ends | inside | st.none() if spec.optional else ends | inside


def table(kind, **fixed):
    return st.builds(kind, **{name: values(spec) for name, spec in specs(kind).items()} | fixed)


place, row = st.floats(-50, 50), st.integers(0, 12)
edits = st.builds(
    Edits,
    added=st.lists(st.tuples(place, place, st.integers(0, 3)), max_size=4).map(tuple),
    moved=st.lists(st.tuples(row, place, place), max_size=2).map(tuple),
    erased=st.lists(row, max_size=3).map(tuple),
)
few = st.just(()) | st.lists(st.integers(0, 2), max_size=2, unique=True).map(tuple)


def experiments(**data):
    sources = st.sampled_from([source for source in SOURCES if source != "file"])
    data = {
        "source": sources,
        "features": few,
        "classes": few,
        "edits": st.just(Edits()) | edits,
    } | data
    return st.builds(
        Experiment, table(DataChoice, **data), table(Settings), table(Settings), table(View)
    )
