"""An experiment as a JSON file: the fields of its link, and the files that a link leaves out."""

import base64
import json
from dataclasses import replace
from typing import Any

from svmviz.data.limits import MAX_FILE_BYTES, MEGABYTE
from svmviz.errors import UserError
from svmviz.experiment.link import from_fields, to_fields
from svmviz.experiment.upload import Upload
from svmviz.experiment.value import Experiment

FORMAT = "svmviz experiment"
VERSION = 2
ROLES = ("file", "test_file")
MAX_SAVED_BYTES = 3 * MAX_FILE_BYTES  # two files, a third larger in base64


def save(experiment: Experiment) -> bytes:
    files = {}
    data = experiment.data
    if data.source == "file" and data.file and data.file.content is not None:
        # Pin what the reader guessed, so that a later reader's guesses cannot differ.
        reading = data.file.table().reading
        pinned = replace(data.file, label=reading.label, columns=tuple(reading.features))
        experiment = experiment.changed("data", file=pinned)
        for role in ROLES:
            upload = getattr(data, role)
            if upload and upload.content is not None:
                content = base64.b64encode(upload.content).decode()
                files[role] = {"name": upload.name, "base64": content}
    saved = {"format": FORMAT, "version": VERSION, "fields": to_fields(experiment), "files": files}
    return json.dumps(saved, indent=2).encode()


def load(content: bytes) -> Experiment:
    """Raises UserError, naming what is wrong with the file."""
    if len(content) > MAX_SAVED_BYTES:
        raise UserError(f"A saved experiment is at most {MAX_SAVED_BYTES // MEGABYTE} MB.")
    try:
        saved = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise UserError(f"This is not a whole JSON file ({error}).") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise UserError("This JSON file is not a saved svmviz experiment.")
    if saved.get("version") not in range(1, VERSION + 1):
        found = str(saved.get("version"))[:20]
        raise UserError(f"The file has format version {found}; this svmviz reads up to {VERSION}.")
    fields = {name: str(value) for name, value in _section(saved, "fields").items()}
    experiment = from_fields({"v": f"{saved['version']:.0f}"} | fields)
    for role in ROLES:
        if named := getattr(experiment.data, role):
            upload = _restore(named, _section(_section(saved, "files"), role))
            experiment = experiment.changed("data", **{role: upload})
    return experiment


def _section(saved: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(saved.get(name), dict):
        raise UserError(f'The saved experiment is damaged: it has no "{name}" section.')
    return saved[name]


def _restore(named: Upload, stored: dict[str, Any]) -> Upload:
    try:
        content = base64.b64decode(str(stored.get("base64")))
    except ValueError:
        content = b""
    upload = named.supplied(Upload.of(str(stored.get("name", "")), content))
    if upload is None:
        raise UserError("The saved experiment is damaged: its data does not match its checksum.")
    return upload
