"""Work on every core, in processes that never outlive the command."""

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from svmviz.analysis.validation import Runner, one_by_one, workers

EVERY_CORE = -1


@contextmanager
def every_core(rows: int) -> Iterator[Runner]:
    """A runner for fits of `rows` rows in all."""
    run = workers(EVERY_CORE, rows)
    if run is one_by_one:
        yield run
        return
    from joblib.externals.loky import get_reusable_executor

    def start(task: Callable[..., Any], jobs: list[tuple[Any, ...]]) -> Iterable[Any]:
        # The workers inherit this, and so leave a terminal's Ctrl+C to the command.
        with _handled(signal.SIGINT, signal.SIG_IGN):
            return run(task, jobs)

    with ExitStack() as handlers:
        # Dying at once would orphan the workers, and leave their locks and files behind.
        for number in (signal.SIGINT, signal.SIGTERM):
            handlers.enter_context(_handled(number, signal.default_int_handler))
        try:
            yield start
        finally:
            get_reusable_executor(reuse=True).shutdown(kill_workers=True)


@contextmanager
def _handled(number: int, handler: Any) -> Iterator[None]:
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)
