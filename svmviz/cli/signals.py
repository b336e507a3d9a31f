"""What Ctrl+C does while a command runs."""

import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any


@contextmanager
def handled(handler: Any, *numbers: int) -> Iterator[None]:
    """A signal that is ignored stays so, as Ctrl+C is for a job in the background."""
    heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, usual in before.items():
            signal.signal(number, usual)


def stopping_at_once() -> AbstractContextManager[None]:
    """Leave Ctrl+C to the system. Python's own handler would wait for compiled code to return."""
    return handled(signal.SIG_DFL, signal.SIGINT)


def stopping_tidily() -> AbstractContextManager[None]:
    """Raise KeyboardInterrupt, for work that would otherwise leave files or processes behind."""
    return handled(signal.default_int_handler, signal.SIGINT, signal.SIGTERM)
