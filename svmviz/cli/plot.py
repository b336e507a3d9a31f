"""The file that `--plot` names."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from svmviz.cli.console import UsageError
from svmviz.errors import UserError


@dataclass(frozen=True)
class PlotFile:
    path: Path
    kind: str

    @classmethod
    def checked(cls, name: str, kinds: Collection[str]) -> Self:
        """Refuses a bad path now, rather than after the training. It leaves the disk as it was."""
        path = Path(name)
        plot = cls(path, path.suffix.lower().removeprefix("."))
        if plot.kind not in kinds:
            raise UsageError(f"--plot must end in one of .{', .'.join(kinds)}, not {name!r}.")
        with plot._explained():
            existed = path.exists()
            path.open("ab").close()
            if not existed:
                path.resolve().unlink()
        return plot

    def write(self, content: bytes) -> None:
        with self._explained():
            self.path.write_bytes(content)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"Cannot write {self.path}: {error.strerror}.") from None
