"""A teacher's files as further built-in data sets, which links and lessons can then name."""

import hashlib
from contextlib import suppress
from dataclasses import fields, replace
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np

from svmviz.data.builtin import BUILT_IN, BuiltIn, fixed
from svmviz.data.dataset import MOST_DENSE_CELLS, DataError, Dataset, Matrix, dense
from svmviz.data.limits import MAX_FILE_BYTES
from svmviz.data.names import counted
from svmviz.errors import UserError
from svmviz.experiment.definition import SOURCES, UPLOADS, DataChoice, Experiment
from svmviz.experiment.link import from_fields, to_fields
from svmviz.experiment.migrations import as_format_2_named
from svmviz.experiment.source import account, chosen_rows
from svmviz.experiment.upload import LINK_DIGEST_LENGTH, MissingFile, Upload


def offer_file(path: Path) -> BuiltIn:
    """Read in the usual way, and listed under the file's name. Raises DataError."""
    file = _upload(path)
    name = _offer({"file": file})
    with suppress(UserError):  # so that a site also knows the file by its links of format 2
        old = from_fields({"v": "2", "file": file.digest}).data.file
        if old and (old := old.supplied(file)) and _is_usual(_data_set({"file": old}), file):
            _offer({"file": old})
    return BUILT_IN[name]


def with_course_data(experiment: Experiment, folder: Path | None = None) -> Experiment:
    """With a data set in place of the uploads that it names: one on offer, or files in `folder`."""
    uploads = {role: upload for role in UPLOADS if (upload := getattr(experiment.data, role))}
    link = urlencode(_fields(uploads))
    name = next((name for name, entry in BUILT_IN.items() if link in entry.links), None)
    if name is None:
        name = _offer({role: _supplied(upload, folder) for role, upload in uploads.items()})
    return experiment.changed("data", source=name, **dict.fromkeys(uploads))


def _supplied(upload: Upload, folder: Path | None) -> Upload:
    for path in sorted(folder.iterdir()) if folder else ():
        is_candidate = path.is_file() and len(upload.digest) >= LINK_DIGEST_LENGTH
        if is_candidate and (found := _as_saved(upload, _upload(path))):
            return found
    raise MissingFile("Its link names an uploaded file. Put that file beside the lesson.")


def _as_saved(wanted: Upload, file: Upload) -> Upload | None:
    """Git may have changed the line ends since the link was made, and with them the checksum."""
    if found := wanted.supplied(file):
        return found
    unix = (file.content or b"").replace(b"\r\n", b"\n")
    forms = (Upload.of(file.name, content) for content in (unix, unix.replace(b"\n", b"\r\n")))
    return next(filter(None, map(wanted.supplied, forms)), None)


def _upload(path: Path) -> Upload:
    try:
        return _upload_as_of(path, path.stat().st_mtime_ns)
    except OSError as error:
        raise DataError(f"{path.name}: Cannot open it ({error.strerror}).") from None


@lru_cache(32)  # every edit of a lesson reads all of them again
def _upload_as_of(path: Path, modified: int) -> Upload:
    with path.open("rb") as file:
        return Upload.of(path.name, file.read(MAX_FILE_BYTES + 1))  # enough to be refused


def _choice(uploads: dict[str, Upload]) -> DataChoice:
    return DataChoice(source="file", **uploads)  # type: ignore[arg-type]


def _fields(uploads: dict[str, Upload]) -> dict[str, str]:
    return to_fields(Experiment(_choice(uploads)))


def _offer(uploads: dict[str, Upload]) -> str:
    """The data set's name. One that is read in its own way has a checksum after the file's."""
    file = uploads["file"]
    unread = {role: Upload(each.digest, **vars(each.choices)) for role, each in uploads.items()}
    given, data = _fields(unread), _data_set(uploads)
    links = {urlencode(given), urlencode(_fields(uploads))}  # the second is pinned
    old = as_format_2_named(given, "_".join(map(str, file.columns or ())))
    name = file.name
    if (old and old.keys() > {"v", "source", "file"}) or not _is_usual(data, file):
        name += f"-{hashlib.sha256(urlencode(old or given).encode()).hexdigest()[:4]}"
    if name in SOURCES and not (name in BUILT_IN and BUILT_IN[name].links):
        raise DataError(f"{name} is the name of a built-in data set. Rename the file.")
    if name in BUILT_IN and any(given["file"] in link for link in BUILT_IN[name].links):
        links |= set(BUILT_IN[name].links)  # it is the same file, and not a new edition
    shape = f"{counted(len(data.y), 'row')} of {counted(len(data.feature_names), 'feature')}"
    label = f", labelled by “{data.label_name}”" if data.label_name else ""
    about = " ".join([f"{shape}{label}.", *account(_choice(uploads))])
    entry = fixed(_title(name, file.name, data), about, lambda: data)
    BUILT_IN[name] = replace(entry, links=tuple(sorted(links)))
    return name


def _data_set(uploads: dict[str, Upload]) -> Dataset:
    return _in_memory(uploads["file"].name, *chosen_rows(_choice(uploads)))


def _is_usual(data: Dataset, file: Upload) -> bool:
    """Whether the file gives these very rows with no choice made."""
    try:
        usual = _data_set({"file": _unchosen(file.name, file.required())})
    except DataError:
        return False
    names = {field.name for field in fields(Dataset)} - {"sorts_signs", "id_columns"} | {"classes"}
    return all(_are_equal(getattr(data, name), getattr(usual, name)) for name in names)


@lru_cache(8)
def _unchosen(name: str, content: bytes) -> Upload:
    return Upload.of(name, content)


def _are_equal(one: Any, other: Any) -> bool:
    if not isinstance(one, np.ndarray):
        return not isinstance(other, np.ndarray) and bool(one == other)
    has_gaps = one.dtype.kind == np.asarray(other).dtype.kind == "f"
    return np.array_equal(one, other, equal_nan=has_gaps)


def _title(name: str, file_name: str, data: Dataset) -> str:
    """No two data sets share one."""
    if name == file_name:
        return name
    features = counted(len(data.feature_names), "feature")
    title = f"{file_name}: {data.label_name or 'no label'} from {features}"
    taken = {entry.title for other, entry in BUILT_IN.items() if other != name}
    return next(
        it for it in chain([title], (f"{title} ({n})" for n in count(2))) if it not in taken
    )


def _in_memory(name: str, table: Dataset, test: Dataset | None) -> Dataset:
    """Just the rows, with nothing that it would take a file reader to unpickle."""

    def held(X: Matrix) -> Matrix:
        if X.ndim == 2 and X.shape[0] * X.shape[1] > MOST_DENSE_CELLS:
            raise DataError(f"{name}: A course's data set is at most {MOST_DENSE_CELLS:,} cells.")
        return dense(X)

    values = {field.name: getattr(table, field.name) for field in fields(Dataset)}
    if test:  # it may have met further categories
        values |= {"X_test": test.X, "y_test": test.y, "categories": test.categories}
    return Dataset(**values).with_each_X(held)
