"""The files that a command names."""

import os
from argparse import Namespace
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from svmviz.cli.console import UsageError
from svmviz.cli.signals import stopping_tidily
from svmviz.errors import UserError
from svmviz.export.whole_file import draft_beside, write_whole


def read_file(path: str, most_bytes: int) -> tuple[str, bytes]:
    """Its name and content. Just enough of an oversized file is read for it to be refused."""
    try:
        with open(path, "rb") as file:
            return Path(path).name, file.read(most_bytes + 1)
    except OSError as error:
        raise UserError(f"Cannot open {path}: {error.strerror}.") from None


@dataclass(frozen=True)
class OutputFile:
    path: Path
    kind: str

    @classmethod
    def named(cls, flags: Namespace, flag: str, kinds: Collection[str]) -> Self | None:
        """Refuses a bad path now, rather than after the training. It leaves the disk as it was."""
        if (name := getattr(flags, flag)) is None:
            return None
        path = Path(name)
        output = cls(path, path.suffix.lower().removeprefix("."))
        if output.kind not in kinds:
            raise UsageError(f"--{flag} must end in .{' or .'.join(kinds)}, not {name!r}.")
        with output._writing():
            existed = path.exists()
            if existed and os.path.exists(flags.data) and path.samefile(flags.data):
                raise UsageError(f"--{flag} would overwrite the data, {name}.")
            if existed:
                path.open("ab").close()
            if path.is_file() or not existed:
                draft = draft_beside(Path(os.path.realpath(path)))
                draft.touch()
                draft.unlink()
        return output

    def write(self, content: bytes) -> None:
        with self._writing():
            write_whole(self.path, content)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with stopping_tidily():
                yield
        except OSError as error:
            raise UserError(f"Cannot write {self.path}: {error.strerror}.") from None
