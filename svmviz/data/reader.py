"""Read a user's file as labelled rows, and say what was understood."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fstat
from os.path import expanduser
from pathlib import Path

from svmviz.data.dataset import CATEGORY, DATE, NUMBER, DataError, Schema
from svmviz.data.files.choices import Choices
from svmviz.data.files.formats import as_utf8, parse
from svmviz.data.files.libsvm import is_indexed
from svmviz.data.files.reading import ReadingError
from svmviz.data.files.rows import FileDataset, NewRows, to_dataset, to_new_rows, to_test_dataset
from svmviz.data.limits import MAX_FILE_BYTES, MAX_VOCABULARY_BYTES, MEGABYTE
from svmviz.data.names import counted, named, unique_names
from svmviz.data.preparation import Recipe

PathOrBytes = str | PathLike[str] | bytes
Columns = Sequence[str | int] | str | int


def read_table(
    source: PathOrBytes,
    *,
    name: str | None = None,
    label: str | int | None = None,
    features: Columns | None = None,
    numbers: Columns = (),
    categories: Columns = (),
    dates: Columns = (),
    encoding: str | None = None,
    header: bool | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    gaps: str | None = None,
    summaries: str = "skip",
    plain: bool = True,
) -> FileDataset:
    """Read delimited text, xlsx, LIBSVM text, MATLAB .mat or ARFF, from a path or from bytes.

    `.X` is ready to train on. A `plain` table is a dense one of the numeric columns and their
    complete rows; it is encoded only if it has no numbers, and sparse only if it is too large to be
    dense. Otherwise it is read as the app reads it: categories are one-hot encoded, gaps are filled
    with the median, and sparse data stays sparse. `gaps` ("fill" or "drop") overrules either.

    Columns and `sheet` are names or 0-based indices, and `name` is what messages call the file.
    Every failure is a `DataError`; one that other choices may cure also has a `.reading`.
    """
    given = {NUMBER: numbers, CATEGORY: categories, DATE: dates}
    with _opened(source, name) as content:
        choices = Choices(
            label=label,
            columns=None if features is None else _several(features),
            roles=tuple((each, role) for role in given for each in _several(given[role])),
            takes=(NUMBER,) if plain else Choices.takes,
            gaps=gaps or ("drop" if plain else "fill"),
            sparse=not plain,
            date_order=date_order,
            sheet=sheet,
            encoding=encoding,
            header=header,
            header_row=header_row,
            decimal=decimal,
            summaries=summaries,
        )
        table = parse(content, choices)
        data = to_dataset(table, choices)
        if plain and (features is not None or data.task == "outliers"):  # dates will have to do
            data = to_dataset(table, replace(choices, takes=(NUMBER, DATE)))
        if plain and data.task == "outliers":
            found = "Only one column was found" if len(table.names) == 1 else "No label was found"
            message = f"{found}, and a plain table needs a label and a feature."
            raise ReadingError(message, data.reading)
    return _encoded(data, data)


def read_test_table(
    source: PathOrBytes,
    like: FileDataset,
    *,
    name: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> FileDataset:
    """Read a second file as the test set, with the columns, labels and notation of `like`."""
    like = like.unencoded or like
    with _opened(source, name) as content:
        table = parse(content, Choices(encoding=encoding, sheet=sheet), like.schema)
        data = to_test_dataset(table, like, date_order=None)
    return _encoded(data, like)


def read_new_rows(
    source: PathOrBytes, schema: Schema, *, name: str | None = None, choices: Choices | None = None
) -> NewRows:
    """Read rows that need no label, for a model whose features `schema` describes."""
    choices = choices or Choices()
    with _opened(source, name) as content:
        return to_new_rows(parse(content, choices, schema), schema, choices)


def read_vocabulary(
    source: PathOrBytes, schema: Schema, name: str | None = None, encoding: str | None = None
) -> list[str]:
    """A name for each feature, from one word a line or from lines of a number and a word."""
    with _opened(source, name) as content:
        if len(content) > MAX_VOCABULARY_BYTES:
            raise DataError(f"A vocabulary is at most {MAX_VOCABULARY_BYTES // MEGABYTE} MB.")
        lines = [line.strip() for line in as_utf8(content, encoding)[0].decode().split("\n")]
        lines = list(filter(None, lines))
        pairs = [pair for line in lines if (pair := re.fullmatch(r"(\d{1,9})[\s,;]+(.+)", line))]
        # Sparse files number their features, and may never use the vocabulary's last words.
        indexed = not schema.header and is_indexed(schema)
        places = schema.places if indexed else range(len(schema.names))
        if pairs and len(pairs) == len(lines):
            lines = [pair[2] for pair in sorted(pairs, key=lambda pair: int(pair[1]))]
            numbers = sorted(int(pair[1]) for pair in pairs)
            first = min(numbers[0], 1)
            if numbers != list(range(first, first + len(numbers))):
                raise DataError("The words must be numbered 1, 2, 3…, with none left out.")
            if indexed and first == 0 and len(lines) > schema.columns:
                places = tuple(int(each[1:]) for each in schema.names)
        if len(lines) <= max(places) or (len(lines) > len(places) and not indexed):
            raise DataError(
                f"It names {counted(len(lines), 'feature')}, but the data has "
                f"{max(places) + 1:,}. Write one name a line, in the order of the features."
            )
        return unique_names(lines[place] for place in places)


def _several(columns: Columns) -> tuple[str | int, ...]:
    return (columns,) if isinstance(columns, str | int) else tuple(columns)


def _encoded(table: FileDataset, training: FileDataset) -> FileDataset:
    """`table` with its gaps filled and its categories encoded, as `training` calls for."""
    if table.is_text or (table.choices.gaps == "drop" and not table.categories):
        return table
    preparation = Recipe("none", training.categories).fit(training.X)
    return replace(
        table.with_each_X(preparation.apply),
        feature_names=preparation.names(table.feature_names),
        categories=(),
        moments=(),
        unencoded=table,
    )


@contextmanager
def _opened(source: PathOrBytes, name: str | None) -> Iterator[bytes]:
    """The content, or enough of it to be refused. Meanwhile, messages name the file."""
    if not isinstance(source, str | PathLike | bytes):
        raise DataError(f"Give a file's path or its bytes, not a {type(source).__name__}.")
    with named(name or ("" if isinstance(source, bytes) else Path(source).name)):
        if not isinstance(source, bytes):
            try:
                with open(expanduser(source), "rb") as file:
                    size = fstat(file.fileno()).st_size or MAX_FILE_BYTES  # a pipe tells none
                    source = file.read(min(size, MAX_FILE_BYTES) + 1)
            except OSError as error:
                raise DataError(f"Cannot open it ({error.strerror}). Check the path.") from None
        yield source
