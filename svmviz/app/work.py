"""Long work, as a page sees it: ask for a result, and get it or `None` for "not yet".

A page asks again in every frame. What it still wants once the hand stops goes to the pool, a few
tasks at a time, so that visitors take turns. What it no longer wants is dropped.
"""

import pickle
import time
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache
from pebble import ProcessExpired

from svmviz.app import pool
from svmviz.errors import UserError

T = TypeVar("T")

CACHE_BYTES = 64 * 2**20
ENTRY_BYTES = 2000  # what a key and the cache's own records take
TASKS_AT_ONCE = pool.WORKERS + 1
WORTH_STOPPING = 0.5  # seconds. Stopping a task restarts its worker, so short ones just finish.


def _size(value: object) -> int:
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    return ENTRY_BYTES + len(rest) + sum(memoryview(array).nbytes for array in arrays)


# Shared by all visitors. A key holds the digest of its rows, which only their owner can make.
_cache: LRUCache[Hashable, Any] = LRUCache(CACHE_BYTES, getsizeof=_size)
_cache_lock = Lock()


class Failure(str):
    """Why a task has no result."""


class Work:
    def __init__(self) -> None:
        self._wanted: dict[Hashable, tuple[Callable[..., Any], tuple[Any, ...]]] = {}
        self._running: dict[Hashable, tuple[Future[Any], float]] = {}
        # What is on screen stays, whatever the shared cache forgets.
        self._in_use: dict[Hashable, Any] = {}
        self._last_frame: dict[Hashable, Any] = {}

    def begin_frame(self) -> None:
        self._wanted, self._last_frame, self._in_use = {}, self._in_use, {}

    def known(self, key: Hashable) -> Any:
        """The result under `key`, or None. Raises UserError if its task failed."""
        value = self._in_use.get(key, self._last_frame.get(key))
        if value is None:
            with _cache_lock:
                value = _cache.get(key)
        if value is not None:
            self._in_use[key] = value
        if isinstance(value, Failure):
            raise UserError(value)
        return value

    def keep(self, key: Hashable, value: T, *, shared: bool = True) -> T:
        self._in_use[key] = value
        if shared:
            with _cache_lock, suppress(ValueError):  # it may be larger than the whole cache
                _cache[key] = value
        return value

    def now(self, key: Hashable, task: Callable[..., T], *args: Any) -> T:
        """For work that fits in a frame. `key` must tell apart any two different results."""
        value = self.known(key)
        return self.keep(key, task(*args)) if value is None else value

    def later(self, key: Hashable, task: Callable[..., T], *args: Any) -> T | None:
        """`task` must be a top-level function, and it and `args` must pickle."""
        value = self.known(key)
        if value is None:
            self._wanted[key] = task, args
        return value

    @property
    def is_waiting(self) -> bool:
        return bool(self._wanted)

    @property
    def is_active(self) -> bool:
        return bool(self._wanted or self._running)

    def advance(self) -> bool:
        """Collect, drop and start tasks. True if a wanted result has arrived."""
        arrived = False
        for key, (future, started) in list(self._running.items()):
            if future.done():
                del self._running[key]
                outcome = outcome_of(future)
                self.keep(key, outcome, shared=not isinstance(outcome, Failure))
                arrived |= self._wanted.pop(key, None) is not None
            elif key not in self._wanted and time.monotonic() - started > WORTH_STOPPING:
                self._running.pop(key)[0].cancel()
        for key, (task, args) in self._wanted.items():
            if key not in self._running and len(self._running) < TASKS_AT_ONCE:
                self._running[key] = pool.submit(task, args), time.monotonic()
        return arrived

    def abandon(self) -> None:
        for future, _ in self._running.values():
            future.cancel()
        self._wanted, self._running, self._in_use, self._last_frame = {}, {}, {}, {}


def outcome_of(future: Future[Any]) -> Any:
    try:
        return future.result()
    except UserError as error:
        return Failure(error)
    except TimeoutError:
        return Failure(f"This took over {pool.LONGEST_TASK} s and was stopped. Use fewer rows.")
    except (MemoryError, ProcessExpired, BrokenExecutor):
        return Failure("The server stopped this work, probably for lack of memory. Use fewer rows.")
