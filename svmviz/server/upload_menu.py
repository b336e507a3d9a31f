"""Uploading a file, and checking and changing how it was read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from svmviz.app.data_menu import with_source
from svmviz.app.state import Refusal, State
from svmviz.app.visit import Visit
from svmviz.data.limits import MAX_FEATURES, MAX_FILE_BYTES, MAX_ROWS, MEGABYTE
from svmviz.errors import UserError
from svmviz.experiment.edits import Edits
from svmviz.experiment.upload import Upload
from svmviz.server.widgets import act, bound, file_drop, say

if TYPE_CHECKING:
    from svmviz.data.reader import Reading

MEGABYTES = MAX_FILE_BYTES // MEGABYTE
MOST_COLUMNS_LISTED = 60
WITHOUT_HEADER_ROW = ("MATLAB", "LIBSVM", "ARFF")
ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1251", "gb18030", "big5", "shift_jis", "euc-kr")


def upload_menu(visit: Visit) -> None:
    data = visit.state.experiment.data
    with st.container(width=560):
        file_drop("Data file", MEGABYTES, lambda *file: act(visit, _receive, Upload.of(*file)))
        # A refused file waits here, where other choices may rescue it, while the old work stays.
        upload, error = (
            (refusal.upload, refusal.error)
            if (refusal := visit.state.refusal)
            else (data.file, None)
        )
        if error:
            say(str(error), "warning")
        if upload is None or upload.content is None:
            st.caption(
                "CSV or other delimited text, xlsx, LIBSVM, MATLAB .mat or ARFF, with up to "
                f"{MAX_ROWS:,} rows and {MAX_FEATURES:,} features. It never goes into a link."
            )
            return
        reading = _reading(upload, error)
        if reading and not error:
            say(_summary(upload))
        _choices(visit, upload, reading)
        if reading:
            _preview(reading)
        if data.source == "file" and data.file is upload:
            _test_file(visit)


def _reading(upload: Upload, error: UserError | None) -> "Reading | None":
    """As much as was understood of the file, even if it was refused."""
    if error and hasattr(error, "reading"):
        return error.reading
    return upload.table().reading if upload.was_read else None


def _receive(state: State, upload: Upload) -> State:
    awaited = state.experiment.data.file
    if awaited and awaited.content is None and (supplied := awaited.supplied(upload)):
        return _try(state, supplied, lambda: state.set("data", file=supplied))
    tried = _try(state, upload, lambda: with_source(state, "file", file=upload, test_file=None))
    return _note_if_other(tried, awaited, upload)


def _note_if_other(state: State, awaited: Upload | None, upload: Upload | None) -> State:
    if awaited and awaited.content is None and upload and not awaited.supplied(upload):
        return replace(state, notice=f"{upload.name} is not the file that the link was made with.")
    return state


def _reread(upload: Upload, state: State, **options: Any) -> State:
    changed = replace(upload, **options)
    data = state.experiment.data
    test_file = data.test_file if data.file and data.file.digest == upload.digest else None
    return _try(
        state, changed, lambda: with_source(state, "file", file=changed, test_file=test_file)
    )


def _try(state: State, upload: Upload, use: Callable[[], State]) -> State:
    try:
        return replace(use(), refusal=None)
    except UserError as error:
        return replace(state, refusal=Refusal(upload, error.with_traceback(None)))


def _summary(upload: Upload) -> str:
    table = upload.table()
    reading = table.reading
    count = len(table.feature_names)
    sentences = [
        f"{upload.name}: {reading.format}, {len(table.y):,} rows, {count:,} "
        f"feature{'s' * (count != 1)}, {len(set(table.y.tolist()))} classes."
    ]
    if table.y_validation is not None:
        sentences.append(f"It has its own validation set of {len(table.y_validation):,} rows.")
    if reading.set_aside:
        aside = [f"{reading.columns[place]} ({why})" for place, why in reading.set_aside.items()]
        more = "…" if len(aside) > MOST_COLUMNS_LISTED else "."
        sentences.append(f"Set aside: {', '.join(aside[:MOST_COLUMNS_LISTED])}{more}")
    if reading.dropped:
        lines = ", ".join(map(str, reading.dropped_lines))
        more = "…" if reading.dropped > len(reading.dropped_lines) else ""
        sentences.append(
            f"Rows dropped: {reading.dropped:,}, for {reading.dropped_reason} (line {lines}{more})."
        )
    return " ".join([*sentences, *reading.notes])


def _choices(visit: Visit, upload: Upload, reading: "Reading | None") -> None:
    reread = partial(_reread, upload)

    def choice(widget: Any, label: str, value: Any, change: Any, **options: Any) -> None:
        bound(visit, widget, label, value, change, key=f"upload {label}", **options)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if reading:
            columns = {
                "options": range(len(reading.columns)),
                "format_func": reading.columns.__getitem__,
            }
            choice(
                st.selectbox,
                "Label",
                reading.label,
                lambda state, label: reread(state, label=label, columns=None),
                **columns,
            )
        if not reading or reading.encoding:
            found = (reading.encoding if reading else None) or upload.encoding
            choice(
                st.selectbox,
                "Encoding",
                found,
                lambda state, encoding: reread(state, encoding=encoding),
                options=list(dict.fromkeys(filter(None, [found, *ENCODINGS]))),
                accept_new_options=True,
                width=150,
            )
        if not (reading and reading.format.startswith(WITHOUT_HEADER_ROW)):
            choice(
                st.checkbox,
                "First row holds names",
                reading.header if reading else bool(upload.header),
                lambda state, header: reread(state, header=header, label=None, columns=None),
            )
    if not reading:
        return
    # With many features, it is the few left out that can be listed.
    others = [place for place in range(len(reading.columns)) if place != reading.label]
    inverted = len(reading.features) > MOST_COLUMNS_LISTED

    def flipped(places: Any) -> list[int]:
        return sorted(set(others) - set(places)) if inverted else list(places)

    choice(
        st.multiselect,
        "Columns left out" if inverted else "Features",
        flipped(reading.features),
        lambda state, places: reread(state, label=reading.label, columns=tuple(flipped(places))),
        options=others,
        format_func=reading.columns.__getitem__,
    )


def _preview(reading: "Reading") -> None:
    shown = sorted({*range(min(len(reading.columns), MOST_COLUMNS_LISTED)), reading.label or 0})
    cells = {reading.columns[place]: [row[place] for row in reading.preview] for place in shown}
    st.dataframe(cells, hide_index=True, row_height=26)


def _test_file(visit: Visit) -> None:
    data = visit.state.experiment.data

    def use(state: State, test_file: Upload | None) -> State:
        assert data.file
        edits = state.experiment.data.edits
        if not data.test_file or data.test_file.content:  # no link is waiting for this file
            edits = Edits(added=edits.added)
        tried = _try(state, data.file, lambda: state.set("data", test_file=test_file, edits=edits))
        return _note_if_other(tried, data.test_file, test_file)

    if data.test_file and data.test_file.content is not None:
        say(f"Test set: {data.test_file.name}.")
        st.button("Stop using the test file", on_click=act, args=(visit, use, None))
    else:
        file_drop(
            "Test file (optional)", MEGABYTES, lambda *file: act(visit, use, Upload.of(*file))
        )
