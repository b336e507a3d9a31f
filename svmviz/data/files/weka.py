"""Weka's ARFF, dense or sparse."""

import io
import re
from collections.abc import Iterator
from itertools import islice

import arff
import pyarrow as pa

from svmviz.data.dataset import DataError
from svmviz.data.files.cells import gather, to_column
from svmviz.data.files.sheet import Sheet, unique_names
from svmviz.data.limits import MAX_ROWS, MEGABYTE, check_shape

_START = re.compile(rb"^[ \t]*+@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_ROW = re.compile(rb"^[ \t]*+[^%@\s]", re.MULTILINE)
_ATTRIBUTE = re.compile(r"""(@attribute\s+(?:'[^']*'|"[^"]*"|[^\s{]+))\s*(.*)""", re.IGNORECASE)


def is_arff(text: bytes) -> bool:
    return b"@" in text and bool(_START.search(text, 0, MEGABYTE))


def read_arff(text: bytes) -> Sheet:
    line = 0

    def lines() -> Iterator[str]:
        nonlocal line
        for content in io.TextIOWrapper(io.BytesIO(text), encoding="utf-8"):
            line += 1
            yield _plain_declaration(content.strip())

    rows = sum(1 for _ in islice(_ROW.finditer(text), MAX_ROWS + 1))
    check_shape(rows, text.lower().count(b"@attribute"))
    try:
        file = arff.load(lines(), return_type=arff.DENSE_GEN)
        names, kinds = zip(*file["attributes"], strict=True)
        types = [pa.float64() if kind in ("NUMERIC", "REAL") else pa.string() for kind in kinds]
        numbers, columns = gather(((line, row) for row in file["data"]), types)
    except DataError:
        raise
    except (arff.ArffException, ValueError, IndexError, TypeError):
        raise DataError(
            f"Line {line} is not valid ARFF: it is cut short, or does not agree with the "
            "@attribute lines. Mend or delete that line."
        ) from None
    return Sheet(
        format="ARFF",
        names=unique_names(names),
        columns=[to_column(cells) for cells in columns],
        lines=numbers,
        header=True,
    )


def _plain_declaration(line: str) -> str:
    """The parser knows no dates or ranges, and would cut 2.5 to 2 in an integer column."""
    if not line.startswith("@"):
        return line
    line = " ".join(line.split())
    if not (parts := _ATTRIBUTE.fullmatch(line)):
        return line
    kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", parts[2])
    return f"{parts[1]} {re.sub(r'(?i)^date.*', 'string', kind)}"
