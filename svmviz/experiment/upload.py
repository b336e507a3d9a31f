"""A user's file with the choices made in reading it."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from svmviz.data.dataset import DataError

if TYPE_CHECKING:
    from svmviz.data.reader import Table

LINK_DIGEST_LENGTH = 12


class MissingFile(DataError):
    """The experiment came from a link, which names its file but never holds it."""


@dataclass(frozen=True)
class Upload:
    digest: str  # SHA-256 of the content; a link keeps only its start
    name: str = field(default="", repr=False)
    content: bytes | None = field(default=None, repr=False, compare=False)
    label: int | str | None = None  # None leaves the choice to the reader
    columns: tuple[int | str, ...] | None = None  # only the command line goes by name
    encoding: str | None = None
    header: bool | None = None
    _tables: dict[object, "Table"] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @classmethod
    def of(cls, name: str, content: bytes) -> Self:
        return cls(hashlib.sha256(content).hexdigest(), name, content)

    def supplied(self, candidate: "Upload") -> Self | None:
        """These choices with the content of `candidate`, if that is the file they were made for."""
        if not candidate.digest.startswith(self.digest):
            return None
        return replace(
            self, digest=candidate.digest, name=candidate.name, content=candidate.content
        )

    @property
    def was_read(self) -> bool:
        return () in self._tables

    def table(self, features: tuple[int, ...] = ()) -> "Table":
        """The file as read; with `features`, just those among the table's own features."""
        if features not in self._tables:
            from svmviz.data.reader import read_table  # its libraries are slow to import

            label, columns = self.label, self.columns
            if features:
                whole = self.table()
                label = whole.reading.label
                columns = tuple(whole.reading.features[index] for index in features)
                self._tables.clear()
                self._tables[()] = whole
            self._tables[features] = read_table(
                self._bytes("a file"),
                name=self.name,
                label=label,
                features=columns,
                encoding=self.encoding,
                header=self.header,
            )
        return self._tables[features]

    def table_like(self, training: "Table") -> "Table":
        """The file read as the test set of `training`."""
        if training not in self._tables:
            from svmviz.data.reader import read_test_table

            table = read_test_table(self._bytes("a test file"), training, name=self.name)
            self._tables.clear()
            self._tables[training] = table
        return self._tables[training]

    def _bytes(self, role: str) -> bytes:
        if self.content is None:
            raise MissingFile(
                f"This link needs {role} that was uploaded, and uploads never travel in links. "
                "Add it under Your data; the link's settings are kept."
            )
        return self.content
