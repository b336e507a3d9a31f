"""A file's columns, each with its role, its gaps and its first values."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from svmviz.app.blocks import Block, box, element, picker, text
from svmviz.app.files import Files
from svmviz.app.menus.parts import chooser, chosen, named
from svmviz.app.state import State
from svmviz.data.dataset import TEXT
from svmviz.data.files.choices import ASIDE, LABEL, ROLES
from svmviz.data.files.reading import Reading
from svmviz.experiment.upload import Upload

Take = Callable[[Upload, State], State]  # has the file read with new choices

COLUMNS_A_PAGE = 50
MOST_LABELS_LISTED = 300
PAGE_LIST = "column-page"
HEADINGS = ("Column", "Role", "Gaps", "First values")


def label_picker(upload: Upload, reading: Reading, take: Take) -> Block:
    """Of a very wide table it lists the ends. The table of columns has the rest."""
    places, half = range(len(reading.columns)), MOST_LABELS_LISTED // 2
    listed = sorted({*places[:half], *places[-half:], reading.label or 0})
    titles: dict[int | None, str] = {None: "None"} if reading.label is None else {}
    titles |= {place: reading.columns[place] for place in listed}

    def pick(state: State, place: int | None) -> State:
        return state if place is None else _with_role(upload, reading, take, place, state, LABEL)

    return picker("file-label", "Label", reading.label, titles, pick)


def _with_role(
    upload: Upload, reading: Reading, take: Take, place: int, state: State, role: str
) -> State:
    return take(upload.with_role(reading, place, role), state)


def column_table(files: Files, upload: Upload, reading: Reading, take: Take) -> Block:
    count = len(reading.columns)
    pages = {
        str(start): f"Columns {start + 1:,} to {min(start + COLUMNS_A_PAGE, count):,} of {count:,}"
        for start in range(0, count, COLUMNS_A_PAGE)
    }
    places = list(range(count)[int(chosen(files, PAGE_LIST, pages)) :][:COLUMNS_A_PAGE])
    typed = upload.typed_columns()
    rows = [
        _row(reading, place, gaps, values, partial(_with_role, upload, reading, take, place))
        for place, gaps, values in zip(
            places, typed.gaps[places].tolist(), typed.examples(places), strict=True
        )
    ]
    headings = element("tr", *(element("th", text=name, scope="col") for name in HEADINGS))
    table = element("table", headings, *rows, **{"aria-label": "Columns"})
    return named(
        "columns",
        "column",
        chooser(files, PAGE_LIST, "Columns", pages) if len(pages) > 1 else None,
        replace(box("roles", table), id="roles"),
    )


def _row(
    reading: Reading, place: int, gaps: int, values: list[str], pick: Callable[[State, str], State]
) -> Block:
    name, why = reading.columns[place], reading.set_aside.get(place)
    role, titles = reading.role(place), dict(ROLES)
    if why:
        titles[ASIDE] += f": {why}"
    if role == TEXT:  # the string kernel's one feature
        titles[TEXT] = "Text"
    return element(
        "tr",
        element("th", text=name, scope="row", title=name),
        element("td", picker(f"role-{place}", f"Role of {name}", role, titles, pick)),
        text(f"{gaps:,}" if gaps else "", tag="td"),
        text(", ".join(values), tag="td"),
        look=f"role-{role}",
    )
