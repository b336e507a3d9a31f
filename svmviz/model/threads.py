"""Threads for what NumPy does on one core, and one core for what its threads slow down.

BLAS shares out a matrix product, but not the exponential that follows it. For a small system its
threads cost more than they save, and when idle they spin. So it is held to one thread for a while,
and as many threads as it had each take whole parts of a job.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

MOST_THREADS = 8  # more would only wait for the interpreter's lock

Part = TypeVar("Part")
Result = TypeVar("Result")
_THREADS = ContextVar("threads", default=1)  # that BLAS had before it was held


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Only what was changed is restored, so uses may nest, and overlap in several threads."""
    counts = ((library, library.get_num_threads()) for library in blas_libraries())
    held = [(library, count) for library, count in counts if count and count > 1]
    token = _THREADS.set(min((count for _, count in held), default=_THREADS.get()))
    try:
        for library, _ in held:
            library.set_num_threads(1)
        yield
    finally:
        for library, count in held:
            library.set_num_threads(count)
        _THREADS.reset(token)


def in_parallel(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """`work` on each part, which should take a hundred microseconds or more."""
    results: list[Any] = [None] * len(parts)
    waiting = enumerate(parts)

    def take_parts() -> None:
        for index, part in waiting:
            results[index] = work(part)

    with one_blas_thread():
        helpers = range(1, min(_THREADS.get(), MOST_THREADS, len(parts)))
        futures = [_pool(os.getpid()).submit(take_parts) for _ in helpers]
        try:
            take_parts()
        finally:
            list(waiting)  # after an error or Ctrl+C, no further part is begun
            wait(futures)
    for future in futures:
        future.result()
    return results


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """A forked process needs its own, since it inherits no threads."""
    return ThreadPoolExecutor(MOST_THREADS, "svmviz")


@cache
def blas_libraries() -> list[Any]:
    try:
        from threadpoolctl import ThreadpoolController
    except ImportError:  # the server-free site, which has no threads either
        return []
    return ThreadpoolController().select(user_api="blas").lib_controllers
