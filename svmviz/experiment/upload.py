"""A user's file with the choices made in reading it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from operator import call
from typing import Any, Self, TypeVar

from svmviz.data.dataset import DataError, Schema
from svmviz.data.files.sheet import Choices, Sheet, named
from svmviz.data.files.table import Table, to_table, to_test_table

T = TypeVar("T")

LINK_DIGEST_LENGTH = 12
TABLES_KEPT = 2  # the whole table, and the features on show


class MissingFile(DataError):
    """The experiment came from a link, which names its file but never holds it."""


@dataclass(frozen=True, eq=False)
class _Memory:
    """A file's parse, and what was last made of it. Uploads that differ only in roles share it."""

    key: object = None
    sheet: Sheet | None = None
    made: dict[object, Any] = field(default_factory=dict)

    def get(self, key: object, make: Callable[[], T]) -> T:
        value = self.made.pop(key, None) or make()
        for old in list(self.made)[: 1 - TABLES_KEPT]:
            self.made.pop(old, None)
        self.made[key] = value
        return value


@dataclass(frozen=True)
class Upload(Choices):
    digest: str  # SHA-256 of the content; a link keeps only its start
    name: str = field(default="", repr=False)
    content: bytes | None = field(default=None, repr=False, compare=False)
    _memory: _Memory = field(default_factory=_Memory, repr=False, compare=False)

    @classmethod
    def of(cls, name: str, content: bytes) -> Self:
        return cls(hashlib.sha256(content).hexdigest(), name, content)

    @classmethod
    def of_sheet(cls, digest: str, parse: Sheet, **choices: Any) -> Self:
        """For rows that were never a file."""
        upload = cls(digest, **choices)
        return replace(upload, _memory=_Memory(upload._parse_key, parse))

    def supplied(self, candidate: "Upload") -> Self | None:
        """These choices with the content of `candidate`, if that is the file they were made for."""
        if not candidate.digest.startswith(self.digest):
            return None
        return replace(
            self, digest=candidate.digest, name=candidate.name, content=candidate.content
        )

    @property
    def parse(self) -> Sheet | None:
        """The typed columns, if the content has been parsed under these choices."""
        return self._memory.sheet if self._memory.key == self._parse_key else None

    def parsed(self, like: Schema | None = None, run: Callable[..., Sheet] = call) -> Self:
        """This upload, once `run` has parsed it. A test file is `like` its training file."""
        if self.parse is None:
            content = self.required("a test file" if like else "a file")
            sheet = run(_parse, content, self.name, self._choices, like)
            object.__setattr__(self, "_memory", _Memory(self._parse_key, sheet))
        return self

    def typed_columns(self, like: Schema | None = None) -> Sheet:
        sheet = self.parsed(like).parse
        assert sheet
        return sheet

    def table(self, features: tuple[int, ...] = (), labelled: bool = True) -> Table:
        """The file as read; with `features`, just those among the table's own features."""
        sheet, choices = self.typed_columns(), self._choices
        if features:
            whole = self.table(labelled=labelled).reading
            columns = tuple(whole.features[index] for index in features)
            choices = replace(choices, label=whole.label, columns=columns)
        with named(self.name):
            return self._memory.get((choices, labelled), lambda: to_table(sheet, choices, labelled))

    def table_like(self, training: Table) -> Table:
        """The file read as the test set of `training`."""
        sheet = self.typed_columns(training.schema)
        key = training.schema, training.choices, training.task, frozenset(training.y.tolist())
        with named(self.name):
            return self._memory.get(key, lambda: to_test_table(sheet, training))

    def names_for(self, schema: Schema) -> list[str]:
        """The file read as a vocabulary that names the features."""
        from svmviz.data.reader import read_vocabulary

        content = self.required("a vocabulary")
        return self._memory.get(
            schema.names, lambda: read_vocabulary(content, schema, self.name, self.encoding)
        )

    def required(self, what: str = "a file") -> bytes:
        if self.content is None:
            raise MissingFile(
                f"This link needs {what} that was uploaded, and uploads never travel in links. "
                "Add it under Your data; the link's settings are kept."
            )
        return self.content

    @property
    def _parse_key(self) -> object:
        return self.digest, self.sheet, self.decimal, self.encoding, self.header

    @property
    def _choices(self) -> Choices:
        return Choices(**{each.name: getattr(self, each.name) for each in fields(Choices)})


def _parse(content: bytes, name: str, choices: Choices, like: Schema | None) -> Sheet:
    from svmviz.data.reader import parse  # its libraries are slow to import

    with named(name):
        return parse(content, choices, like)
