"""An experiment as a JSON file: the fields of its link, and the files that a link leaves out."""

import base64
import json
import re
from typing import Any

from svmviz.data.limits import MAX_FILE_BYTES, MEGABYTE
from svmviz.errors import UserError
from svmviz.experiment.definition import UPLOADS, Experiment
from svmviz.experiment.link import from_fields, to_fields
from svmviz.experiment.source import file_table
from svmviz.experiment.upload import Upload

FORMAT = "svmviz experiment"
VERSION = 3
MAX_SAVED_BYTES = 3 * MAX_FILE_BYTES  # the files, which are a third larger in base64


def is_saved_experiment(content: bytes) -> bool:
    return declares_format(content, FORMAT)


def declares_format(content: bytes, name: str) -> bool:
    """Our JSON files start by naming theirs."""
    return bool(re.search(rb'"format"\s*:\s*"%s"' % name.encode(), content[:100]))


def save(experiment: Experiment) -> bytes:
    """Raises MissingFile rather than save an experiment without its data."""
    files = {}
    data = experiment.data
    if data.source == "file" and data.file:
        for role in UPLOADS:
            if upload := getattr(data, role):
                content = base64.b64encode(upload.required()).decode()
                files[role] = {"name": upload.name, "base64": content}
        table = file_table(data)  # a link pins the reading of the files that have been read
        if data.test_file:
            data.test_file.parsed(table.schema)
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
    for role in UPLOADS:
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
