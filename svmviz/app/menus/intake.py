"""What becomes of a file that has come in. Whichever menu took it, one of ours is known as such."""

import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial

from svmviz.app import uploads
from svmviz.app.files import PREDICT, YOUR_DATA, KeptModel, Unread
from svmviz.app.frame import Frame
from svmviz.app.state import Event, State
from svmviz.app.work import Interrupted
from svmviz.data.dataset import Schema
from svmviz.data.limits import MEGABYTE, check_file
from svmviz.errors import UserError
from svmviz.experiment import saved
from svmviz.experiment.definition import UPLOADS, Experiment
from svmviz.experiment.source import file_table
from svmviz.experiment.upload import Upload
from svmviz.export.model_file import is_saved_model, load_model

ROWS, SAVED = "rows", "saved"  # the purposes of Predict's and of Share's files
MODEL_LIST = "predict-model"

log = logging.getLogger(__name__)


def check_size(start: bytes, size: int) -> None:
    """By a file's first bytes, so that the rest need not be sent."""
    if not (saved.is_saved_experiment(start) or is_saved_model(start)):
        check_file(size)
    elif size > saved.MAX_SAVED_BYTES:
        raise UserError(f"The app opens up to {saved.MAX_SAVED_BYTES // MEGABYTE} MB.")


def turned_away(state: State, name: str, error: UserError) -> State:
    return replace(state, notice=f"{name} was not opened. {error}")


def arrived(state: State, purpose: str, upload: Upload) -> State:
    content, data = upload.required(), state.experiment.data
    if saved.is_saved_experiment(content) or is_saved_model(content):
        return state.with_files(unread=Unread(purpose, upload))
    if purpose == ROWS:
        return replace(state.with_files(rows=upload), open_menu=PREDICT)
    role = uploads.role_awaiting(data, upload) or (purpose if purpose in UPLOADS else "file")
    upload = uploads.as_known(data, role, upload)
    if error := uploads.mismatch(data, role, upload):
        return uploads.refuse(state, role, upload, error)
    if role != "file" and "file" in uploads.awaited(data):  # it is read like that, when that comes
        return uploads.use(state, role, upload)
    if state.open_menu:
        state = replace(state, open_menu=YOUR_DATA)
    return to_read(state, role, upload)


def to_read(state: State, role: str, upload: Upload, before: Upload | None = None) -> State:
    return state.with_files(unread=Unread(role, upload, before))


def read_on(frame: Frame) -> None:
    """Have a worker read the file that waits, and take it up once that is done."""
    if not (unread := frame.state.files.unread):
        return
    try:
        finish = _once_read(frame, unread)
    except UserError as error:
        finish = partial(_turn_away, unread, error)
    if finish:
        frame.follow_up = partial(_finished, unread, finish)


def _once_read(frame: Frame, unread: Unread) -> Event | None:
    upload, later = unread.upload, frame.work.later
    if saved.is_saved_experiment(upload.required()):
        linked = frame.experiment if uploads.awaited(frame.experiment.data) else None
        experiment = later(_read_experiment, upload, None if unread.purpose == SAVED else linked)
        return partial(_take_experiment, experiment) if experiment else None
    if is_saved_model(upload.required()):
        about = later(_read_model, upload)
        return partial(_take_model, KeptModel(upload, about)) if about else None
    if unread.purpose == "vocabulary":  # which is small
        return partial(_take_table, unread, upload)
    like = file_table(frame.experiment.data).schema if unread.purpose == "test_file" else None
    outcome = later(_read_table, upload, like)
    return partial(_take_table, unread, outcome) if outcome else None


def _finished(unread: Unread, finish: Event, state: State) -> State:
    state = state.with_files(unread=None)
    try:
        return finish(state)
    except UserError as error:
        return _turn_away(unread, error, state)
    except Exception:  # or the file would wait for ever, and all others behind it
        log.exception("Could not take up a file")
        return _turn_away(unread, UserError("That is a fault of svmviz."), state)


def _turn_away(unread: Unread, error: UserError, state: State) -> State:
    return turned_away(state, unread.upload.name, error)


def _read_table(upload: Upload, like: Schema | None) -> Upload | UserError:
    """An error is its result, since a raised one would lose what the menu can mend it by."""
    try:
        parsed = replace(upload).parsed(like)
    except Interrupted:
        raise
    except UserError as error:
        return error
    if not like:
        with suppress(UserError):  # the upload remembers it, and so the page need not wait
            parsed.table()
    return replace(parsed, content=None)  # which need not travel back


def _take_table(unread: Unread, outcome: Upload | UserError, state: State) -> State:
    role, before = unread.purpose, unread.before
    if isinstance(outcome, UserError):
        return uploads.refuse(state, role, unread.upload, outcome)
    upload = replace(outcome, content=unread.upload.content)
    if before and role == "file":
        upload = uploads.with_names_kept(before, upload)
    return uploads.use(state, role, upload)


def _read_experiment(upload: Upload, linked: Experiment | None) -> Experiment:
    """With its files ready read. After a reload, the `linked` one has the later settings."""
    experiment = saved.load(upload.required())
    supplied = linked and uploads.supplied_by(linked, experiment)
    return State().open(supplied or experiment).experiment


def _take_experiment(experiment: Experiment, state: State) -> State:
    state = replace(state.with_files(refusal=None), tool=None)
    if uploads.awaited(state.experiment.data):  # which is nothing to go back to
        return state.open(experiment)
    return state.open_undoably(experiment)


def _read_model(upload: Upload) -> str:
    model = load_model(upload.required())
    return f"{model.description} {model.schema.needs}"


def _take_model(model: KeptModel, state: State) -> State:
    files, digest = state.files, model.upload.digest
    others = [kept for kept in files.models if kept.upload.digest != digest]
    if sum(len(kept.upload.required()) for kept in (*others, model)) > saved.MAX_SAVED_BYTES:
        raise UserError("Predict has no room for another model. Remove one first.")
    kept = state.with_files(models=(*others, model)).with_chosen(MODEL_LIST, digest)
    return replace(kept, open_menu=PREDICT)
