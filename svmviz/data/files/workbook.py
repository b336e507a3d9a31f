"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import chain, pairwise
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

_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_CELL = re.compile(rb""" t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})""")


def read_workbook(content: bytes, header: bool | None) -> Sheet:
    try:
        _check_archive(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            pages = (book.get_sheet_by_name(name, load_merged_cells=True) for name in shown)
            page = max(pages, key=lambda s: s.height * s.width)
    except DataError:
        raise
    except Exception as error:  # damage surfaces as many kinds of error
        raise DataError("The workbook is damaged or cut short. Save it again.") from error
    if not page.height:
        raise DataError(NO_ROWS)
    layout = find_layout(take_head(_records(page)), header)
    if len(layout.names) < 2:
        raise DataError("The sheet has only one column. Split it with Data → Text to Columns.")
    notes = [f"Read the largest sheet, {quoted(page.name)}."] if len(shown) > 1 else []
    notes += layout.notes
    rows = _filled_down(data_rows(_records(page), layout, notes), page)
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


def _filled_down(rows: Iterator[Record], page: CalamineSheet) -> Iterator[Record]:
    """A cell merged down a column, as a class's name often is, holds for each row that it spans."""
    assert page.start
    spans: dict[int, dict[int, int]] = {}  # first line → column → last line
    for (top, left), (bottom, _) in page.merged_cell_ranges:
        spans.setdefault(top + 1, {})[left - page.start[1]] = bottom + 1
    merged: dict[int, tuple[int, str]] = {}  # column → its last line and its text
    for line, cells in rows:
        for place, last in spans.get(line, {}).items():
            if 0 <= place < len(cells):
                merged[place] = last, cells[place]
        if merged := {place: span for place, span in merged.items() if line <= span[0]}:
            cells = [merged[i][1] if i in merged else cell for i, cell in enumerate(cells)]
        yield line, cells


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
        sizes, copied = _shared_sizes(archive), 0
        for member in archive.infolist():
            xml = _unpacked(archive, member)
            _check_extent(xml)
            # A text is stored once, and copied into every cell that names it.
            copied += sum(sizes.get(int(cell[1]), 0) for cell in _SHARED_CELL.finditer(xml))
            check_unpacked(copied)


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as part:
        return part.read(member.file_size)


def _shared_sizes(archive: zipfile.ZipFile) -> dict[int, int]:
    """The bytes of each long shared text, by its index."""
    sizes = {}
    for member in archive.infolist():
        if member.filename.lower().endswith("sharedstrings.xml"):
            xml = _unpacked(archive, member)
            starts = chain((text.start() for text in _SHARED_TEXT.finditer(xml)), [len(xml)])
            for index, (start, end) in enumerate(pairwise(starts)):
                if end - start > CELL_BYTES:
                    sizes[index] = end - start
    return sizes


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
