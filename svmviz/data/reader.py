"""Read a user's file as labelled rows, and say what was understood."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fstat
from os.path import expanduser
from pathlib import Path

from svmviz.data.dataset import DataError
from svmviz.data.files import labels, roles
from svmviz.data.files.formats import read_sheet
from svmviz.data.files.matching import match_columns
from svmviz.data.files.sheet import Sheet
from svmviz.data.files.table import ColumnError, Reading, Table, build_table, describe
from svmviz.data.limits import MAX_FILE_BYTES, MEGABYTE

__all__ = ["ColumnError", "Reading", "Table", "read_table", "read_test_table"]

Source = str | PathLike[str] | bytes


def read_table(
    source: Source,
    *,
    name: str | None = None,
    label: str | int | None = None,
    features: Sequence[str | int] | None = None,
    encoding: str | None = None,
    header: bool | None = None,
) -> Table:
    """Read delimited text, xlsx, LIBSVM text, MATLAB .mat or ARFF, from a path or from bytes.

    `label` and `features` are column names or 0-based indices, and `name` is what messages call
    the file. Options left out are recognised from the content. Every failure is a `DataError`;
    one that another choice of columns may cure is a `ColumnError`, which carries `.reading`.
    """
    with _named(source, name):
        sheet = read_sheet(_content(source), encoding, header)
    with _named(source, name), _offering_columns(sheet) as choice:
        asked = None if features is None else roles.find_columns(sheet, features)
        if label is None:
            choice.label = roles.guess_label(sheet, taken=asked or ())
        else:
            choice.label = roles.find_column(sheet, label)
        choice.features, choice.set_aside = roles.choose_features(sheet, choice.label, asked)
        if label is None:
            labels.check_guess(sheet, choice.label)
            sheet = replace(sheet, notes=sheet.notes + roles.rivals(sheet, choice.label))
        table = build_table(sheet, choice)
        labels.check_classes(table.y, sheet.columns[choice.label], table.label_name)
        labels.check_ends(sheet, table.y, header_guessed=header is None)
        return table


def read_test_table(
    source: Source, like: Table, *, name: str | None = None, encoding: str | None = None
) -> Table:
    """Read a second file as the test set, with the columns and the labels of `like`."""
    with _named(source, name):
        sheet = read_sheet(_content(source), encoding, header=None, test=True)
        sheet, choice = match_columns(sheet, like.reading)
        table = build_table(sheet, choice, as_text=like.is_text)
        return replace(
            table,
            y=labels.spell_like(table.y, like.y),
            feature_names=like.feature_names,
            label_name=like.label_name,
            X_validation=None,
            y_validation=None,
        )


def _content(source: Source) -> bytes:
    if not isinstance(source, bytes):
        try:
            with open(expanduser(source), "rb") as file:
                size = fstat(file.fileno()).st_size or MAX_FILE_BYTES  # a pipe tells none
                source = file.read(min(size, MAX_FILE_BYTES) + 1)
        except OSError as error:
            raise DataError(f"Cannot open it ({error.strerror}). Check the path.") from None
    if len(source) > MAX_FILE_BYTES:
        raise DataError(
            f"The file exceeds the limit of {MAX_FILE_BYTES // MEGABYTE} MB. "
            "Keep fewer rows or columns."
        )
    return source


@contextmanager
def _named(source: Source, name: str | None) -> Iterator[None]:
    """Start every message with the file's name, and keep it to one line."""
    if not isinstance(source, str | PathLike | bytes):
        raise DataError(f"Give a file's path or its bytes, not a {type(source).__name__}.")
    if name is None and not isinstance(source, bytes):
        name = Path(source).name
    try:
        yield
    except DataError as error:
        message = f"{name}: {error}" if name else str(error)
        error.args = (" ".join(message.split()),)
        raise


@contextmanager
def _offering_columns(sheet: Sheet) -> Iterator[roles.Choice]:
    """Attach the choice so far to a failure, so that the user can change it."""
    choice = roles.Choice()
    try:
        yield choice
    except DataError as error:
        raise ColumnError(str(error), describe(sheet, choice)) from None
