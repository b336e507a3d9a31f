"""The processes that do long work, away from the frames of everyone else."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock
from typing import Any

from pebble import ProcessPool
from threadpoolctl import threadpool_limits

WORKERS = min(os.cpu_count() or 1, 4)
LONGEST_TASK = 300  # seconds

_lock = Lock()
_pool: ProcessPool | None = None


def submit(task: Callable[..., Any], args: tuple[Any, ...]) -> Future[Any]:
    """Cancelling the future stops the task, even once it runs."""
    global _pool
    with _lock:
        if _pool is None or not _pool.active:
            # Forking a process that has threads can deadlock.
            context = multiprocessing.get_context("spawn")
            _pool = ProcessPool(WORKERS, initializer=_start_worker, context=context)
        return _pool.schedule(task, args, timeout=LONGEST_TASK)


def shut_down() -> None:
    with _lock:
        if _pool is not None:
            _pool.stop()
            _pool.join()


def use_one_thread() -> None:
    """Visitors, not one visitor's matrices, are what should share the cores."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for libraries not yet loaded, and for workers
    threadpool_limits(1)


def _start_worker() -> None:
    use_one_thread()
    if hasattr(os, "nice"):
        os.nice(15)
