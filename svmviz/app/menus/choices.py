"""The controls that correct how a file is read, for training rows and new rows alike."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from svmviz.app.blocks import Block, box, button, message, picker
from svmviz.app.menus.parts import named
from svmviz.app.state import State
from svmviz.data.files.reading import Reading, ReadingError
from svmviz.errors import UserError
from svmviz.experiment.upload import Upload

Choose = Callable[..., State]  # given the state, and new choices by name

LABELS = {
    "sheet": "Sheet",
    "header_row": "Names are in",
    "decimal": "Decimal mark",
    "date_order": "Dates",
    "summaries": "Totals and means",
    "encoding": "Encoding",
    "gaps": "Gaps",
}
TITLES: dict[str, dict[Any, str]] = {
    "decimal": {None: "Automatic", ".": "Point: 1.5", ",": "Comma: 1,5"},
    "date_order": {None: "Automatic", "dmy": "Day first", "mdy": "Month first"},
    "summaries": {"skip": "Skip them", "keep": "Keep them"},
    "gaps": {"fill": "Fill them", "drop": "Drop their rows"},
}
ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5", "cp932", "euc-kr")
ROWS_LISTED = 50  # past the header's present one


def choice_controls(
    prefix: str, upload: Upload, reading: Reading | None, choose: Choose, *more: str
) -> list[Block]:
    """One for each choice that bears on this file, and for those named in `more`."""
    if not reading:
        return []
    return [
        picker(
            f"{prefix}-{name}", label, *_options(name, upload, reading), partial(_set, choose, name)
        )
        for name, label in LABELS.items()
        if name in more or _bears(name, upload, reading)
    ]


def _set(choose: Choose, name: str, state: State, value: Any) -> State:
    return choose(state, **{name: value})


def _bears(name: str, upload: Upload, reading: Reading) -> bool:
    if name == "sheet":
        return len(reading.sheets) > 1
    if name == "summaries":
        return bool(reading.summary_lines) or upload.summaries == "keep"
    return name in reading.open_choices


def _options(name: str, upload: Upload, reading: Reading) -> tuple[Any, Mapping[Any, str]]:
    """The value in effect, and the title of each that can be chosen."""
    if name == "sheet":
        return reading.sheet, dict(enumerate(reading.sheets))
    if name == "encoding":
        found = upload.encoding or reading.encoding
        return found, {found: found or "Automatic"} | {each: each for each in ENCODINGS}
    if name == "header_row":
        row = reading.header_row if reading.columns else upload.header_row
        word = "Line" if reading.encoding else "Row"
        rows = {number: f"{word} {number}" for number in range(1, (row or 0) + ROWS_LISTED)}
        return row, ({None: "Automatic"} if row is None else {}) | {0: "No row"} | rows
    return getattr(upload, name), TITLES[name]


def reading_in(error: UserError | None) -> Reading | None:
    return error.reading if isinstance(error, ReadingError) else None


def trouble(prefix: str, upload: Upload, error: UserError, choose: Choose, *ways: Block) -> Block:
    """The cause, with a button for each answer if it is a question, and any other ways out."""
    answers = []
    if isinstance(error, ReadingError) and (question := error.question):
        for value, caption in question.answers.items():
            answer = partial(choose, **{question.choice: value})
            answers.append(button(f"{prefix}-answer-{value}", caption, answer))
    cause = message(str(error).removeprefix(f"{upload.name}: "))
    buttons = box("row", *answers, *ways) if answers or ways else None
    return named(f"{prefix}-trouble", "column", cause, buttons)
