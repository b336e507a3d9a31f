"""Whatever the file, the outcome is the right table or a one-line message."""

import csv
import io
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from svmviz.data.dataset import DataError
from svmviz.data.files.grid import CellGrid
from svmviz.data.files.plain_numbers import plain_numbers
from svmviz.data.reader import read_table

NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
CLASSES = st.sampled_from([("cat", "dog"), (-1, 1), ("a, b", 'say "x"'), ("+", "-"), ("是", "否")])
CELLS = st.sampled_from(
    [
        *("1", "2", "0", "2.5", "1,5", "1.000", "-3e2", "inf", "(4)", "5 kg", " 7 "),
        *("", " ", "NA", "?", "-", "cat", "Cat", "True", "class", "id", "Total", "# x", "é"),
        *('"', '"a,b"', '"3"', '"x\ny"', "1:2", "@data", "\t"),
    ]
)


def outcome(content, **options):
    try:
        table = read_table(content, **options)
    except DataError as error:
        message = str(error)
    else:
        assert len(table.X) == len(table.y) == len(table.row_numbers)
        assert table.is_text or np.isfinite(table.X).all()
        assert 2 <= len(set(table.y)) <= 100
        return table.X.tolist(), table.y.tolist(), table.reading.dropped_lines
    assert len(message.splitlines()) == 1
    return message


@settings(max_examples=200)
@given(
    rows=st.lists(st.tuples(NUMBERS, NUMBERS), min_size=2, max_size=12),
    classes=CLASSES,
    dialect=st.sampled_from([",.", ";,", "\t.", "|.", " .", ",,"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    header=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_was_written_is_read(rows, classes, dialect, quoting, line_end, header, encoding):
    separator, mark = dialect
    X, y = [list(row) for row in rows] * 2, [label for label in classes for _ in rows]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows([["a", "b", "c"]] * header)
    for row, label in zip(X, y, strict=True):
        writer.writerow([*(f"{value:.17e}".replace(".", mark) for value in row), label])
    assert outcome(file.getvalue().encode(encoding)) == (X, y, ())


@settings(max_examples=300)
@given(
    edits=st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2), CELLS), max_size=8),
    separator=st.sampled_from(",;\t "),
    header=st.sampled_from([None, True, False]),
)
def test_the_fast_way_agrees_with_reading_row_by_row(edits, separator, header):
    rows = [["a", "b", "c"], *([str(i * 3), str(i % 5), "uv"[i % 2]] for i in range(12))]
    for row, column, cell in edits:
        rows[row][column] = cell
    content = "\n".join(map(separator.join, rows)).encode()
    fast = outcome(content, header=header)
    with patch("svmviz.data.files.delimited._regular_grid", return_value=None):
        slow = outcome(content, header=header)
    assert fast == slow


@settings(max_examples=300)
@given(
    content=st.binary(max_size=80)
    | st.lists(st.lists(CELLS, max_size=4).map(",".join), max_size=8)
    .map("\n".join)
    .map(str.encode),
    label=st.none() | st.integers(-1, 3),
    features=st.none() | st.lists(st.integers(0, 3), max_size=2),
    header=st.sampled_from([None, True, False]),
)
def test_anything_gives_a_table_or_a_message(content, label, features, header):
    assert outcome(content, label=label, features=features, header=header)


DIGITS = st.text("0123456789", max_size=9)
DECIMALS = st.tuples(
    st.sampled_from(["", "-", "+"]),
    DIGITS,
    st.sampled_from(["", "."]),
    DIGITS,
    st.just("") | st.integers(-9, 9).map("e{}".format),
).map("".join)


@settings(max_examples=300)
@given(
    st.lists(DECIMALS | st.text("-+. e0123456789", min_size=1, max_size=4), min_size=1, max_size=5)
)
def test_the_quick_way_to_numbers_gives_pythons_own(cells):
    grid = CellGrid.of_records(enumerate([cell] for cell in cells), 1)
    values = plain_numbers(grid.short_cells(slice(0, 1)), ".")
    if values is not None:
        assert np.array_equal(values, [float(cell or "nan") for cell in cells], equal_nan=True)
