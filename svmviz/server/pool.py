"""The processes that do long work, away from the frames of everyone else."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from threading import Lock
from typing import Any

from pebble import ProcessExpired, ProcessPool
from threadpoolctl import threadpool_limits

from svmviz.app.work import Interrupted
from svmviz.errors import UserError

WORKERS = min(os.cpu_count() or 1, 4)
LONGEST_TASK = 300  # seconds

_lock = Lock()
_pool: ProcessPool | None = None


class Pool:
    """The pages' executor."""

    tasks_at_once = WORKERS + 1

    def submit(self, task: Callable[..., Any], args: tuple[Any, ...]) -> Future[Any]:
        inner = submit(task, args)
        outer: Future[Any] = Future()

        def finish(done: Future[Any]) -> None:
            try:
                outer.set_result(result_of(done))
            except Exception as error:
                if not outer.cancelled():
                    outer.set_exception(error)

        outer.add_done_callback(lambda _: inner.cancel())
        inner.add_done_callback(finish)
        return outer


def result_of(future: Future[Any]) -> Any:
    try:
        return future.result()
    except TimeoutError:
        raise UserError(
            f"This took over {LONGEST_TASK} s and was stopped. Use fewer rows."
        ) from None
    except (MemoryError, ProcessExpired, BrokenExecutor):
        words = "The server stopped this work, probably for lack of memory. Use fewer rows."
        raise Interrupted(words) from None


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
