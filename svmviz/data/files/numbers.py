"""Numbers and gaps, as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

# "-" and "None" are gaps only among numbers: as labels they are real classes.
GAPS = frozenset({"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>"})
NUMBER_GAPS = {gap.lower() for gap in GAPS} | {"-", "--", "–", "—", ".", "none", "missing", "\\n"}
SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}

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


def is_gap(cell: str) -> bool:
    lower = cell.lower()
    return lower in NUMBER_GAPS or lower in SPREADSHEET_ERRORS


def to_number(cell: str, mark: str) -> float:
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


def without_unit(cells: list[str]) -> list[str]:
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
