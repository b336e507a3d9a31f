"""Uploading files, and checking and changing how they were read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from svmviz.app import uploads
from svmviz.app.visit import Visit
from svmviz.data.dataset import Schema
from svmviz.data.files.roles import is_category, is_sequence
from svmviz.data.files.sheet import Sheet, SheetError, counted
from svmviz.data.files.table import ColumnError, Reading, Table
from svmviz.data.limits import (
    MAX_FEATURES,
    MAX_FILE_BYTES,
    MAX_ROWS,
    MAX_VOCABULARY_BYTES,
    MEGABYTE,
)
from svmviz.errors import UserError
from svmviz.experiment.source import file_table
from svmviz.experiment.upload import Upload
from svmviz.model.tasks import TASKS
from svmviz.server.pool import file_work
from svmviz.server.widgets import act, file_drop, say

MEGABYTES = MAX_FILE_BYTES // MEGABYTE
MOST_CHIPS, MOST_LISTED = 30, 300  # features shown as chips; columns described
ROW_PIXELS, ROWS_IN_VIEW = 26, 8
WITHOUT_LAYOUT = ("MATLAB", "LIBSVM", "ARFF")  # these formats leave no doubt of header or numbers
ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5", "cp932", "euc-kr")
MARKS = {"": "Automatic", ".": "Point: 1.5", ",": "Comma: 1,5"}
GAPS = {"fill": "Fill them", "drop": "Drop their rows"}
COMPANIONS = {
    "test_file": ("Test file", MEGABYTES, "Its rows are held out, in place of the split."),
    "vocabulary": (
        "Vocabulary",
        MAX_VOCABULARY_BYTES // MEGABYTE,
        "Names for the features: one a line, with or without its number before it.",
    ),
}


def upload_menu(visit: Visit) -> None:
    with st.container(width=640):
        file_drop("Data file", MEGABYTES, partial(_receive, visit, "file"))
        upload, error = _on_show(visit, "file")
        if upload is None:
            st.caption(
                "CSV or other delimited text, xlsx, LIBSVM, MATLAB .mat or ARFF, with up to "
                f"{MAX_ROWS:,} rows and {MAX_FEATURES:,} features. It never goes into a link."
            )
            return
        if isinstance(error, uploads.OtherFile):
            return
        reading = error.reading if isinstance(error, ColumnError) else None
        if upload.parse and not reading:
            with suppress(UserError):
                table = upload.table(labelled=visit.state.experiment.data.reads_labels)
                reading = table.reading
                if not error:
                    say(_summary(upload, table))
        pick = partial(_pick, visit, "file", upload)
        if reading:
            _role_pickers(pick, upload, reading)
        _parse_pickers(pick, upload, error)
        if reading:
            if reading.sentences:
                say(" ".join(reading.sentences))
            _column_table(upload, reading)
        if visit.state.experiment.data.source == "file" and not error:
            for role in COMPANIONS:
                _companion(visit, role)


def _on_show(visit: Visit, role: str) -> tuple[Upload | None, UserError | None]:
    """The refused file, which is explained here, or else the one in use."""
    refusal, upload = visit.state.refusal, getattr(visit.state.experiment.data, role)
    if not isinstance(refusal, uploads.RefusedUpload) or refusal.role != role:
        return upload if upload and upload.content is not None else None, None
    say(str(refusal.error), "warning")
    if isinstance(refusal.error, uploads.OtherFile):
        st.button("Use it instead", on_click=_use, args=(visit, role, refusal.upload))
    return refusal.upload, refusal.error


def _receive(visit: Visit, role: str, name: str, content: bytes) -> None:
    upload = uploads.as_known(visit.state.experiment.data, role, Upload.of(name, content))
    if error := uploads.mismatch(visit.state.experiment.data, role, upload):
        act(visit, uploads.refuse, role, upload, error)
    else:
        _use(visit, role, upload)


def _use(visit: Visit, role: str, upload: Upload, before: Upload | None = None) -> None:
    """Parsing is done in a worker, where it holds up nobody's frames."""
    try:
        like = _schema(visit) if role == "test_file" else None
        if role != "vocabulary" and not upload.parse:
            upload = upload.parsed(like, file_work.run)
        upload = uploads.with_names_kept(before, upload) if before and role == "file" else upload
    except UserError as error:
        return act(visit, uploads.refuse, role, upload, error)
    act(visit, uploads.use, role, upload)


def _schema(visit: Visit) -> Schema:
    data = visit.state.experiment.data
    assert data.file
    return file_table(data).schema


def _pick(
    visit: Visit,
    role: str,
    upload: Upload,
    widget: Callable[..., Any],
    label: str,
    value: Any,
    changed: Callable[[Any], Upload],
    **options: Any,
) -> None:
    """A widget that shows one of the upload's choices, and holds no value of its own."""
    key = f"{role} {label}"
    st.session_state[key] = value
    widget(
        label,
        key=key,
        on_change=lambda: _use(visit, role, changed(st.session_state[key]), upload),
        **options,
    )


def _summary(upload: Upload, table: Table) -> str:
    sizes = f"{counted(len(table.y), 'row')}, {counted(len(table.feature_names), 'feature')}"
    own = {"validation": table.y_validation, "test": None if upload.plain else table.y_test}
    label = "the label left out" if table.label_name else "no label"
    if TASKS[table.task].predicts_numbers:
        label = "a continuous label, for regression"
    if TASKS[table.task].has_classes:
        label = f"{len(set(table.y.tolist()))} classes"
    return " ".join(
        [f"{upload.name}: {table.reading.format}, {sizes}, {label}."]
        + [
            f"It has its own {use} set of {len(y):,} rows."
            for use, y in own.items()
            if y is not None
        ]
    )


def _role_pickers(pick: Callable[..., None], upload: Upload, reading: Reading) -> None:
    listed, name = _listed(reading), reading.columns.__getitem__
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = partial(uploads.with_label, upload)
        pick(st.selectbox, "Label", reading.label, label, options=listed, format_func=name)
        pick(
            st.segmented_control,
            "Gaps",
            upload.gaps,
            lambda gaps: replace(upload, gaps=gaps),
            options=GAPS,
            format_func=GAPS.get,
            required=True,
            help="Numbers are filled with their median. Among categories, a gap is one more.",
        )
    # With many features, it is the few left out that can be listed.
    others = [place for place in range(len(reading.columns)) if place != reading.label]
    inverted = len(reading.features) > MOST_CHIPS

    def flipped(places: Sequence[int]) -> list[int]:
        return sorted(set(others) - set(places)) if inverted else list(places)

    shown = flipped(reading.features)
    pick(
        st.multiselect,
        "Columns left out" if inverted else "Features",
        shown,
        lambda places: replace(upload, label=reading.label, columns=tuple(flipped(places))),
        options=sorted({*listed, *shown} - {reading.label}),
        format_func=name,
        placeholder="None",
    )


def _parse_pickers(pick: Callable[..., None], upload: Upload, error: UserError | None) -> None:
    sheet = upload.parse
    source = sheet or (error if isinstance(error, SheetError) else None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if source and len(source.sheets) > 1:
            pick(
                st.selectbox,
                "Sheet",
                source.sheet,
                lambda place: replace(upload, sheet=place),
                options=range(len(source.sheets)),
                format_func=source.sheets.__getitem__,
            )
        if not source or (sheet and sheet.encoding):
            found = sheet.encoding if sheet else upload.encoding
            pick(
                st.selectbox,
                "Encoding",
                found,
                lambda encoding: replace(upload, encoding=encoding),
                options=list(dict.fromkeys(filter(None, [found, *ENCODINGS]))),
                accept_new_options=True,
                placeholder="Automatic",
            )
        if sheet and sheet.format.startswith(WITHOUT_LAYOUT):
            return
        pick(
            st.selectbox,
            "Decimal mark",
            upload.decimal or "",
            lambda mark: replace(upload, decimal=mark or None),
            options=MARKS,
            format_func=MARKS.get,
        )
        pick(
            st.checkbox,
            "Row of names",
            sheet.header if sheet else bool(upload.header),
            lambda header: replace(upload, header=header),
            help="Whether the table starts with the names of its columns.",
        )


def _listed(reading: Reading) -> list[int]:
    """Every column of an ordinary table. Of a very wide one, its ends and the notable ones."""
    places = range(len(reading.columns))
    notable = [reading.label or 0, *reading.set_aside][:MOST_LISTED]
    return sorted({*places[:MOST_LISTED], *places[-10:], *notable})


def _column_table(upload: Upload, reading: Reading) -> None:
    sheet, listed = upload.typed_columns(), _listed(reading)
    st.dataframe(
        {
            "Column": [reading.columns[place] for place in listed],
            "Role": [_role(sheet, reading, place, upload.plain) for place in listed],
            "Gaps": sheet.gaps[listed],
            "Values": [", ".join(values) for values in sheet.examples(listed)],
        },
        column_config={"Role": st.column_config.TextColumn(width=200)},
        hide_index=True,
        row_height=ROW_PIXELS,
        height="content" if len(listed) <= ROWS_IN_VIEW else ROW_PIXELS * (ROWS_IN_VIEW + 2),
    )
    if len(listed) < len(reading.columns):
        st.caption(f"These are {len(listed):,} of the {len(reading.columns):,} columns.")


def _role(sheet: Sheet, reading: Reading, place: int, plain: bool) -> str:
    if place == reading.label:
        return "Label"
    if place in reading.set_aside:
        return f"Set aside: {reading.set_aside[place]}"
    if not reading.features:
        return ""
    if not is_category(sheet, place, plain):
        return "Number"
    return "Text" if len(reading.features) == 1 and is_sequence(sheet.column(place)) else "Category"


def _companion(visit: Visit, role: str) -> None:
    title, megabytes, about = COMPANIONS[role]
    in_use = getattr(visit.state.experiment.data, role)
    is_refused = getattr(visit.state.refusal, "role", "") == role
    with st.expander(title, expanded=bool(in_use or is_refused)):
        if not (in_use and in_use.content is not None):
            st.caption(about)
            receive = partial(_receive, visit, role)
            file_drop(title, megabytes, receive, label_visibility="collapsed")
        upload, error = _on_show(visit, role)
        if upload and not error:
            say(_about_test_file(visit, upload) if role == "test_file" else f"{upload.name}.")
        if upload and role == "test_file" and not isinstance(error, uploads.OtherFile):
            _parse_pickers(partial(_pick, visit, role, upload), upload, error)
        if in_use:
            words = (
                f"{'Go on without' if in_use.content is None else 'Stop using'} the {title.lower()}"
            )
            st.button(words, on_click=act, args=(visit, uploads.use, role, None))


def _about_test_file(visit: Visit, upload: Upload) -> str:
    data = visit.state.experiment.data
    assert data.file
    try:
        table = upload.table_like(file_table(data))
    except UserError as error:
        return str(error)
    return " ".join([f"{upload.name}: {counted(len(table.y), 'row')}.", *table.reading.notes])
