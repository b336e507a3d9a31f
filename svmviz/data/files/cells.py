"""From cells of text to typed columns: numbers and gaps as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute

from svmviz.data.dataset import Array
from svmviz.data.files.sheet import Column, quoted

# "-" and "None" are gaps only among numbers: as labels they are real classes.
GAPS = frozenset({"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>"})
NUMBER_GAPS = {gap.lower() for gap in GAPS} | {"-", "--", "–", "—", ".", "none", "missing", "\\n"}
SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
BLOCK_CELLS = 20_000
BOOLEANS = {"false": 0.0, "true": 1.0}

_CODE = re.compile(r"(?!YES$|NO$)[A-Z]{2,5}")
_GROUPING = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[-+]?\d+)?|[-+]?inf(?:inity)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in _GROUPING.items()
}
_PLAIN = {mark: str.maketrans(mark, ".", group + " '’") for mark, group in _GROUPING.items()}
_BOOKKEEPING_MINUS = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")
_DEBT = re.compile(r"-[$€£¥₹]")
_WITH_UNIT = re.compile(
    r"([$€£¥₹]?)\s?([-+]?\d(?:[\d.,\s]{0,30}\d)?)\s?([$€£¥₹%]|°?[^\W\d_]{1,8})?"
)
# `pa.array` would import pandas, which takes longer than reading most files.
_GAP_CELLS = pa.StringArray.from_buffers(
    len(GAPS),
    pa.py_buffer(np.cumsum([0, *map(len, GAPS)], dtype=np.int32)),
    pa.py_buffer("".join(GAPS).encode("ascii")),
)


def typed(columns: Sequence[pa.ChunkedArray], mark: str | None, separator: str) -> dict[str, Any]:
    """A sheet's `numbers` and `others`. `mark` is the decimal mark, if it is stated or proved."""
    rows, has_points = len(columns[0]), (mark or usual_mark(separator)) == "."
    numbers = np.zeros((rows, len(columns)), order="F")
    others = {}
    step = 1 + BLOCK_CELLS // rows  # short columns are converted many at a time
    for start in range(0, len(columns), step):
        block = columns[start : start + step]
        if (floats := _floats(block, has_points)) is not None:
            numbers[:, start : start + step] = floats
            continue
        for place, cells in enumerate(block, start):
            if (floats := _floats([cells], has_points)) is not None:
                numbers[:, place : place + 1] = floats
            else:
                encoded = cells.combine_chunks().dictionary_encode()
                words, codes = encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices)
                others[place] = to_column(words, codes, mark, separator)
    return {"numbers": numbers, "others": others}


def _floats(columns: Sequence[pa.ChunkedArray], has_points: bool) -> Array | None:
    """The columns as a matrix, if every cell is a plain number."""
    chunks = [chunk for cells in columns for chunk in cells.chunks]
    if not has_points and any(cells.type != pa.float64() for cells in columns):
        return None
    try:
        cells = pa.concat_arrays(chunks)  # which refuses a mix of numbers and text
        _cast(cells[:10])  # Arrow is slow to give up on a whole column of words
        batch = pa.record_batch([_cast(cells)], names=["cells"])
    except pa.ArrowInvalid:
        return None
    # Arrow's own `to_numpy` would import pandas too.
    return batch.to_tensor(null_to_nan=True).to_numpy().reshape(len(columns), -1).T


def _cast(cells: pa.Array) -> pa.Array:
    if cells.type == pa.float64():
        return cells
    gaps = compute.is_in(cells, _GAP_CELLS)
    return compute.if_else(gaps, pa.nulls(len(cells), pa.string()), cells).cast(pa.float64())


def to_column(
    cells: list[str], codes: Array, mark: str | None = ".", separator: str = ""
) -> Column:
    """The column whose rows hold `cells[codes]`."""
    places: dict[str, int] = {}
    codes = np.array([places.setdefault(cell.strip(), len(places)) for cell in cells])[codes]
    words = list(places)
    text = Column(_gaps_among_words(words)[codes], None, words, codes)
    if all(word.lower() in BOOLEANS or word in GAPS for word in words):
        truth = np.array([BOOLEANS.get(word.lower(), np.nan) for word in words])[codes]
        return Column(np.isnan(truth), truth, words, codes, boolean=True)
    sample = words[:: 1 + len(words) // 100]
    if len(sample) < len(words) and not any(map(looks_numeric, sample)):
        return text
    values, doubt = _values(words, mark, separator)
    gaps = np.array([is_gap(word) for word in words])
    column = replace(text, missing=gaps[codes], numbers=values[codes], doubt=doubt)
    mostly_numbers = 2 * len(column.strays) < np.count_nonzero(~column.missing)
    # Among many different numbers, a word or two such as "unknown" stand for gaps, however often.
    stand_ins = np.count_nonzero(np.isnan(values) & ~gaps) <= 2 and len(column.distinct) > 20
    return column if (mostly_numbers and column.is_numeric) or stand_ins else text


def _gaps_among_words(words: list[str]) -> Array:
    """NA is a name among others like it, such as EU and AS."""
    names = [word for word in words if word not in GAPS]
    gaps = GAPS - {"NA"} if names and all(map(_CODE.fullmatch, names)) else GAPS
    return np.array([word in gaps for word in words])


def _values(words: list[str], mark: str | None, separator: str) -> tuple[Array, str]:
    """The words as numbers under the decimal mark that fits, and a doubt if both marks do."""
    bare = _without_unit(words)
    point, comma = (np.array([_to_number(word, each) for word in bare]) for each in ".,")
    lead = np.isnan(comma).sum() - np.isnan(point).sum()
    if lead:
        return (point if lead > 0 else comma), ""
    values = point if (mark or usual_mark(separator)) == "." else comma
    differing = np.flatnonzero((point < comma) | (point > comma))
    if mark or not differing.size:
        return values, ""
    word = words[differing[0]]
    if (separator == ";") == ("," in word):
        return values, ""
    # Beside 950, or after a dollar sign, the comma of 1,200 groups thousands.
    if separator == "," and ("$" in word or (np.abs(point[point == comma]) >= 100).any()):
        return values, ""
    readings = f"{point[differing[0]]:g} or {comma[differing[0]]:g}"
    return values, f"{quoted(word)} could be {readings}. Choose the decimal mark, point or comma."


def usual_mark(separator: str) -> str:
    return "," if separator == ";" else "."


def is_gap(cell: str) -> bool:
    lower = cell.lower()
    return lower in NUMBER_GAPS or lower in SPREADSHEET_ERRORS


def _to_number(cell: str, mark: str) -> float:
    """The cell's value when `mark` is the decimal mark, or NaN."""
    cell = _plain_signs(cell)
    return float(cell.translate(_PLAIN[mark])) if _NUMBER[mark].fullmatch(cell) else math.nan


def is_number(cell: str) -> bool:
    cell = _plain_signs(cell)
    return bool(_NUMBER["."].fullmatch(cell) or _NUMBER[","].fullmatch(cell))


def looks_numeric(cell: str) -> bool:
    """A number, perhaps with a unit."""
    return is_number(cell) or bool(_with_unit(cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that cells such as 0,5 or 2.75 prove, unless they disagree. 1,234 proves nothing."""
    marked = list(islice((cell for cell in cells if "." in cell or "," in cell), 300))
    point, comma = (set(filter(_NUMBER[mark].fullmatch, marked)) for mark in ".,")
    return "." if point > comma else "," if comma > point else None


def _plain_signs(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if cell.endswith((")", "-")) and (negative := _BOOKKEEPING_MINUS.fullmatch(cell)):
        return "-" + (negative[1] or negative[2])
    return cell


def _with_unit(cell: str) -> re.Match[str] | None:
    """Spreadsheets write a debt as -$5, with the sign before the currency."""
    return _WITH_UNIT.fullmatch(f"{cell[1:2]}-{cell[2:]}" if _DEBT.match(cell) else cell)


def _without_unit(cells: list[str]) -> list[str]:
    """The cells without the unit or currency sign that all of them carry, if there is one."""
    bare, units = [], set()
    for cell in cells:
        if is_gap(cell):
            bare.append(cell)
        elif parts := _with_unit(cell):
            bare.append(parts[2])
            units.add((parts[1], parts[3]))
        else:
            return cells
    return bare if len(units) == 1 else cells
