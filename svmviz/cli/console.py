"""Writing to the terminal. Results go to stdout; everything else goes to stderr."""

import io
import json
import math
import sys
from typing import Any

from tqdm import tqdm

from svmviz.errors import UserError

REPORT_EVERY = 10.0  # seconds, where stderr is a log and not a terminal


class UsageError(UserError):
    """The command itself is wrong, whatever the data."""


def tolerate_any_console() -> None:
    """One whose encoding lacks σ gets its code, not a crash."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def say(line: str = "") -> None:
    print(_printable(line))


def log(line: str) -> None:
    print(_printable(line), file=sys.stderr)


def note(line: str) -> None:
    log(f"svmviz: {line}")


def _printable(line: str) -> str:
    """A label must not be able to send the terminal commands."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def say_json(facts: dict[str, Any]) -> None:
    print(json.dumps(_finite(facts), allow_nan=False))


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def progress(description: str, total: int | None = None) -> tqdm:
    """A bar for work of `total` parts. With no total, a terminal is only told what is going on."""
    if total is None:
        return tqdm(desc=description, bar_format="{desc}...", leave=False, disable=None)
    pause = 0.1 if sys.stderr.isatty() else REPORT_EVERY
    return tqdm(desc=description, total=total, leave=False, delay=1, mininterval=pause)
