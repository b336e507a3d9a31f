"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from svmviz.data.dataset import DataError
from svmviz.data.files.cells import Record, gather, to_column
from svmviz.data.files.layout import data_rows, find_layout, take_head
from svmviz.data.files.numbers import decimal_mark
from svmviz.data.files.sheet import NO_ROWS, Sheet, quoted
from svmviz.data.limits import MEGABYTE, check_unpacked

CELL_BYTES = 32  # what calamine spends on each cell of a sheet's rectangle, filled or not
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]*>""")


def read_workbook(content: bytes, header: bool | None) -> Sheet:
    try:
        _check_archive(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            pages = (book.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
            page = max(pages, key=lambda s: s.height * s.width)
    except DataError:
        raise
    except Exception as error:  # damage surfaces as many kinds of error
        raise DataError("The workbook is damaged or cut short. Save it again.") from error
    if not page.height:
        raise DataError(NO_ROWS)
    layout = find_layout(take_head(_records(page)), header)
    notes = [f"Read the largest sheet, {quoted(page.name)}."] if len(shown) > 1 else []
    notes += layout.notes
    rows = data_rows(_records(page), layout, notes)
    lines, columns = gather(rows, [pa.string()] * len(layout.names))
    mark = decimal_mark(cell for _, cells in layout.rows for cell in cells)
    return Sheet(
        format="Excel workbook",
        names=layout.names,
        columns=[to_column(cells, mark) for cells in columns],
        lines=lines,
        header=layout.header,
        notes=tuple(notes),
    )


def _records(page: CalamineSheet) -> Iterator[Record]:
    for line, cells in enumerate(page.iter_rows(), 1):
        yield line, [_text(cell) for cell in cells]


def _text(cell: Any) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A stored 1.234 gets a fourth decimal, so that it is never taken for 1234.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def _check_archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise DataError(
                "This is a zip archive or a document, not an xlsx workbook. "
                "Unpack it, or save the table as xlsx or CSV."
            )
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            with archive.open(member) as part:
                _check_extent(part.read(member.file_size))


def _check_extent(xml: bytes) -> None:
    """One far-off cell makes a tiny file into a huge rectangle."""
    rows = columns = 0
    for start in range(0, len(xml), MEGABYTE):
        cells = _FILLED_CELL.findall(xml, start, start + MEGABYTE + 1000)
        for letters in {letters for letters, _ in cells}:
            place = sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
            columns = max(columns, place)
        rows = max([rows, *map(int, {digits for _, digits in cells})])
        check_unpacked(rows * columns * CELL_BYTES)
