"""Writing to the terminal. Results go to stdout; everything else goes to stderr."""

import codecs
import io
import json
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

from svmviz.errors import UserError

PLAIN_SPELLINGS = {"σ": "sigma", "λ": "lambda", "δ": "delta", "α": "alpha", "∞": "inf", "‖": "||"}
PLAIN_SPELLINGS |= {
    "−": "-",
    "–": "-",
    "×": "x",
    "…": "...",
    "₁": "1",
    "₂": "2",
    "“": '"',
    "”": '"',
}
TICK, TICK_IN_A_LOG = 1.0, 10.0  # seconds between reports of progress


class UsageError(UserError):
    """The command itself is wrong, whatever the data."""


def tolerate_any_console() -> None:
    """One whose encoding lacks σ gets "sigma", not a crash."""
    codecs.register_error("svmviz-plain", _spell_plainly)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="svmviz-plain")


def _spell_plainly(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    char = error.object[error.start]
    return PLAIN_SPELLINGS.get(char, ascii(char)[1:-1]), error.start + 1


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


@contextmanager
def progress(state: Callable[[], str]) -> Iterator[None]:
    """Reports `state()` and the time taken, once the work has lasted long enough to wonder."""
    done, start, in_place = Event(), time.monotonic(), sys.stderr.isatty()

    def report() -> None:
        line, pause = "", TICK
        while not done.wait(pause):
            line = f"{state()}, {time.monotonic() - start:.0f} s"
            print(line, end="\r" if in_place else "\n", file=sys.stderr, flush=True)
            pause = TICK if in_place else TICK_IN_A_LOG
        if in_place and line:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)

    reporter = Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        done.set()
        reporter.join()
