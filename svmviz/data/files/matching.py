"""Line up a test file's columns with those of the training file."""

from dataclasses import replace

import numpy as np

from svmviz.data.dataset import DataError
from svmviz.data.files import libsvm
from svmviz.data.files.names import folded
from svmviz.data.files.roles import Choice
from svmviz.data.files.sheet import Column, Sheet, listed
from svmviz.data.files.table import Reading
from svmviz.data.limits import check_shape


def match_columns(sheet: Sheet, like: Reading) -> tuple[Sheet, Choice]:
    assert like.label is not None
    used = (like.label, *like.features)
    wanted = [like.columns[place] for place in used]
    if sheet.format == like.format == libsvm.FORMAT:
        sheet = _with_zeros(sheet, wanted)
        label, *features = _by_name(sheet, wanted)
    elif sheet.header and like.header:
        label, *features = _by_name(sheet, wanted)
    else:
        label, *features = _by_position(sheet, like, used)
    unused = set(range(len(sheet.names))) - {label, *features}
    reasons = dict.fromkeys(sorted(unused), "not used in training")
    return sheet, Choice(label, tuple(features), reasons)


def _with_zeros(sheet: Sheet, wanted: list[str]) -> Sheet:
    """LIBSVM text leaves out zeros, so a feature that is always zero leaves no trace."""
    present = set(sheet.names)
    absent = [name for name in wanted if name not in present]
    check_shape(len(sheet.lines), len(wanted))
    zeros = [Column.of_numbers(np.zeros(len(sheet.lines)))] * len(absent)
    return replace(sheet, names=[*sheet.names, *absent], columns=[*sheet.columns, *zeros])


def _by_name(sheet: Sheet, wanted: list[str]) -> list[int]:
    exact = {name: place for place, name in enumerate(sheet.names)}
    loose = {folded(name): place for name, place in exact.items()}
    if absent := [name for name in wanted if folded(name) not in loose]:
        raise DataError(
            f"The test file has no column {listed(absent)}. Give it the training file's columns."
        )
    return [exact.get(name, loose[folded(name)]) for name in wanted]


def _by_position(sheet: Sheet, like: Reading, used: tuple[int, ...]) -> list[int]:
    if len(sheet.names) != len(like.columns):
        raise DataError(
            f"The test file has {len(sheet.names)} columns and the training file "
            f"{len(like.columns)}. Give both the same columns, in the same order."
        )
    places = list(range(len(sheet.names)))
    if sheet.label is not None and sheet.format != like.format:
        places.insert(used[0], places.pop(sheet.label))
    return [places[place] for place in used]
