"""Read a user's file as labelled rows, and say what was understood."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fstat
from os.path import expanduser
from pathlib import Path

import charset_normalizer
import pyarrow as pa

from svmviz.data.dataset import DataError, Schema
from svmviz.data.files.delimited import count_lines, read_delimited
from svmviz.data.files.libsvm import is_libsvm, read_libsvm
from svmviz.data.files.sheet import Choices, Sheet, counted, named, quoted, unique_names
from svmviz.data.files.table import (
    ColumnError,
    NewRows,
    Reading,
    Table,
    to_new_rows,
    to_table,
    to_test_table,
)
from svmviz.data.files.weka import is_arff, read_arff
from svmviz.data.files.workbook import is_workbook, read_workbook
from svmviz.data.limits import (
    MAX_FILE_BYTES,
    MAX_LINES,
    MAX_VOCABULARY_BYTES,
    MEGABYTE,
    check_file,
    check_shape,
)
from svmviz.data.preparation import Recipe

__all__ = ["ColumnError", "Reading", "Table", "read_new_rows", "read_table", "read_test_table"]

PathOrBytes = str | PathLike[str] | bytes

# A table has few words to go on, so rarer encodings would win by chance. They can be chosen.
DETECTED = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "gb18030", "cp932"]
_USE = "Use CSV, xlsx, LIBSVM text, .mat or ARFF."
_BINARY = f"This is binary data, or text whose encoding must be chosen. {_USE}"
_SAVE_V7 = "Save it again with save('-v7', 'data.mat', 'X', 'y')."
_OTHER_KINDS = {
    rb"MATLAB 7\.3|\x89HDF": f"an HDF5 or MATLAB 7.3 file. {_SAVE_V7}",
    rb"Octave-1-": f"in Octave's binary format. {_SAVE_V7}",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain xlsx or CSV.",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!": "a compressed archive. Unpack it first.",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": f"a picture, not a table. {_USE}",
    rb"%PDF-": f"a PDF, not a table. {_USE}",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML, not a table. Download the raw file.",
    rb'\s*(\[\s*)?\{\s*"|\s*\[\s*\[': f"JSON, not a table. {_USE}",
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Download the raw file.",
}


def read_table(
    source: PathOrBytes,
    *,
    name: str | None = None,
    label: str | int | None = None,
    features: Sequence[str | int] | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    gaps: str | None = None,
    plain: bool = True,
) -> Table:
    """Read delimited text, xlsx, LIBSVM text, MATLAB .mat or ARFF, from a path or from bytes.

    `.X` is ready to train on. A `plain` table is a dense one of the numeric columns and their
    complete rows; it is encoded only if it has no numbers, and sparse only if it is too large to be
    dense. Otherwise it is read as the app reads it: categories are one-hot encoded, gaps are filled
    with the median, and sparse data stays sparse. `gaps` ("fill" or "drop") overrules either.

    `label`, `features` and `sheet` are names or 0-based indices, and `name` is what messages call
    the file. Every failure is a `DataError`; one that another choice of columns may cure is a
    `ColumnError`, which carries `.reading`.
    """
    features = [features] if isinstance(features, str | int) else features
    with _opened(source, name) as content:
        choices = Choices(
            label=label,
            columns=None if features is None else tuple(features),
            gaps=gaps or ("drop" if plain else "fill"),
            plain=plain,
            sheet=sheet,
            decimal=decimal,
            encoding=encoding,
            header=header,
        )
        table = to_table(parse(content, choices), choices)
    return _encoded(table, table)


def read_test_table(
    source: PathOrBytes,
    like: Table,
    *,
    name: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Table:
    """Read a second file as the test set, with the columns, labels and choices of `like`."""
    like = like.unencoded or like
    choices = replace(like.choices, encoding=encoding, sheet=sheet, header=None)
    with _opened(source, name) as content:
        return _encoded(to_test_table(parse(content, choices, like.schema), like), like)


def read_new_rows(
    source: PathOrBytes, schema: Schema, *, name: str | None = None, choices: Choices | None = None
) -> NewRows:
    """Read rows that need no label, for a model whose features `schema` describes."""
    with _opened(source, name) as content:
        return to_new_rows(parse(content, choices or Choices(), schema), schema)


def read_vocabulary(
    source: PathOrBytes, schema: Schema, name: str | None = None, encoding: str | None = None
) -> list[str]:
    """A name for each feature, from one word a line or from lines of a number and a word."""
    with _opened(source, name) as content:
        if len(content) > MAX_VOCABULARY_BYTES:
            raise DataError(f"A vocabulary is at most {MAX_VOCABULARY_BYTES // MEGABYTE} MB.")
        lines = [line.strip() for line in _as_utf8(content, encoding)[0].decode().split("\n")]
        lines = list(filter(None, lines))
        pairs = [pair for line in lines if (pair := re.fullmatch(r"(\d{1,9})[\s,;]+(.+)", line))]
        # Sparse files number their features, and may never use the vocabulary's last words.
        indexed = not schema.header and all(re.fullmatch(r"x\d+", each) for each in schema.names)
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


def parse(content: bytes, choices: Choices, like: Schema | None = None) -> Sheet:
    """Recognise the format from the content. `like` describes the file that this one follows."""
    check_file(len(content))
    if not content or content.isspace():
        raise DataError("The file is empty. Export the table again.")
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, content[:1000]):
            raise DataError(f"This is {kind}")
    if is_workbook(content):
        return read_workbook(content, choices, like)
    if choices.sheet is not None:
        raise DataError("This is not a workbook, so it has no sheets to choose from.")
    if content.startswith((b"MATLAB 5.0 MAT-file", b"# Created by Octave")):
        from svmviz.data.files.matlab import read_matlab  # SciPy is slow to import

        return read_matlab(content, test=like is not None)
    text, encoding = _as_utf8(content, choices.encoding)
    if is_arff(text):
        sheet = read_arff(text)
    elif is_libsvm(text):
        sheet = read_libsvm(text)
    else:
        sheet = read_delimited(text, choices, like)
        if len(text) > 10 * MEGABYTE:  # Arrow would keep several times that for its next file
            pa.default_memory_pool().release_unused()
    return replace(sheet, encoding=encoding)


def _as_utf8(content: bytes, encoding: str | None = None) -> tuple[bytes, str]:
    """The text, with no byte-order mark and no lone \\r, and the encoding that it was in."""
    if encoding is None:
        # With no threshold, every encoding that fits is a match. Text fits UTF-8 only by being it.
        matches = charset_normalizer.from_bytes(content, cp_isolation=DETECTED, threshold=math.inf)
        best = next((match for match in matches if match.encoding == "utf_8"), matches.best())
        if best is None:
            raise DataError(_BINARY)
        encoding = best.encoding.replace("_", "-")
    try:
        is_ready = encoding == "utf-8" and content.isascii()
        text = content if is_ready else content.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError:
        raise DataError(
            f"The text is not valid {encoding}. Choose its encoding, or save it as UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise DataError(f"{quoted(encoding)} is not an encoding. Try utf-8 or cp1252.") from None
    if 20 * text.count(b"\0", 0, 1000) > len(text[:1000]):
        raise DataError(_BINARY)
    if b"\r" in text and re.search(rb"\r(?!\n)", text):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if len(text) > MAX_LINES and (lines := count_lines(text)) > MAX_LINES:
        check_shape(lines, 0)
    return text, encoding


def _encoded(table: Table, training: Table) -> Table:
    """`table` with its gaps filled and its categories encoded, as `training` calls for."""
    if table.is_text or (table.choices.gaps == "drop" and not table.categories):
        return table
    preparation = Recipe("none", training.categories).fit(training.X)
    held = {name: getattr(table, name) for name in ("X", "X_validation", "X_test")}
    return replace(
        table,
        feature_names=preparation.names(table.feature_names),
        categories=(),
        unencoded=table,
        **{name: preparation.apply(X) for name, X in held.items() if X is not None},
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
