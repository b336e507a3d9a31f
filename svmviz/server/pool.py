"""The processes that do jobs, away from the frames: Pebble's pool, behind a fair queue.

Pebble can stop one running job, which the standard library's pools cannot. The queue lets no one
visitor take every worker, and gives a free one to whoever has the fewest.
"""

import os
import pickle
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.context import SpawnContext
from threading import RLock, Thread, Timer
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from svmviz.app.work import Interrupted
from svmviz.errors import UserError
from svmviz.server import worker

T = TypeVar("T")

CORES = min(os.cpu_count() or 1, 4)
LONGEST_JOB = 300.0  # seconds
WORTH_RESTARTING = 3.0  # seconds. Stopping a job ends its worker, so a younger one runs on.
WATCH_INTERVAL = 0.25  # seconds
STOPPED = "The server stopped this work, probably for lack of memory. Use fewer rows."
LOST = (ProcessExpired, BrokenExecutor)


class Spawning(SpawnContext):
    """Forking a process that has threads can deadlock."""

    def __init__(self) -> None:
        self._locks: list[Any] = []

    def RLock(self) -> Any:
        """Pebble drops its own before it stops its workers, which crashes one that is starting."""
        self._locks.append(super().RLock())
        return self._locks[-1]


class Share:
    """One visitor's executor. Its jobs stop when their futures are cancelled."""

    def __init__(self, pool: "Pool") -> None:
        self._pool = pool
        self.jobs_at_once = pool.cores + 1  # one is next in line, so that no worker waits

    def submit(self, job: Callable[..., T], args: tuple[Any, ...]) -> Future[T]:
        future: Future[T] = Future()  # never marked as running, so it can always be cancelled
        self._pool.enqueue(Ticket(self, future), partial(job, *args))
        return future


@dataclass(frozen=True)
class Ticket:
    share: Share
    future: Future[Any]


class Pool:
    """A visitor may use `cores` workers. One more is there for the others."""

    def __init__(self, cores: int = CORES, longest_job: float = LONGEST_JOB) -> None:
        self.cores, self._longest_job = cores, longest_job
        self._lock = RLock()
        self._waiting: dict[Ticket, Callable[[], Any]] = {}
        self._running: dict[Ticket, tuple[ProcessPool, Future[Any]]] = {}
        self._workers: ProcessPool | None = None

    def share(self) -> Share:
        return Share(self)

    def enqueue(self, ticket: Ticket, job: Callable[[], Any]) -> None:
        with self._lock:
            self._waiting[ticket] = job
            self._dispatch()

    def start(self) -> ProcessPool:
        """The workers, which otherwise start with the first job."""
        with self._lock:
            if not (self._workers and self._workers.active):
                self.renew()
                self._workers = ProcessPool(
                    self.cores + 1, initializer=worker.begin, context=Spawning()
                )
                _ = self._workers.active  # asking is what starts them
                Thread(target=self._watch, args=[self._workers], daemon=True).start()
            return self._workers

    def renew(self) -> None:
        """End the workers, with all that they remember, once they have finished their jobs."""
        with self._lock:
            old, self._workers = self._workers, None
        if old:
            Thread(target=self._retire, args=[old], daemon=True).start()

    def shut_down(self) -> None:
        with self._lock:
            self._waiting.clear()
            last = {self._workers, *(workers for workers, _ in self._running.values())}
            self._workers = None
        for workers in filter(None, last):
            workers.stop()
            workers.join()

    def _watch(self, workers: ProcessPool) -> None:
        """Pebble tells nobody when it breaks, and a job that was just arriving gets no answer."""
        while workers.active:
            time.sleep(WATCH_INTERVAL)
        self._give_up_on(workers)

    def _give_up_on(self, workers: ProcessPool) -> None:
        with self._lock:
            if workers is self._workers:
                self.renew()

    def _retire(self, old: ProcessPool) -> None:
        old.close()
        old.join()
        with self._lock:  # a pool that broke never answers the jobs that it had not handed out
            for workers, outcome in list(self._running.values()):
                if workers is old and not outcome.done():
                    outcome.set_exception(BrokenExecutor())

    def _dispatch(self) -> None:
        while self._waiting and len(self._running) <= self.cores:
            ticket = min(self._waiting, key=self._workers_held)
            if ticket.future.cancelled():
                del self._waiting[ticket]
            elif self._workers_held(ticket) < self.cores:
                self._schedule(ticket, self._waiting.pop(ticket))
            else:
                return

    def _workers_held(self, ticket: Ticket) -> int:
        wanted = (other for other in self._running if not other.future.cancelled())
        return sum(other.share is ticket.share for other in wanted)

    def _schedule(self, ticket: Ticket, job: Callable[[], Any]) -> None:
        workers = self.start()
        outcome: Future[Any] = Future()
        try:
            outcome = workers.schedule(worker.do, [job], timeout=self._longest_job)
        except RuntimeError:  # it broke a moment ago
            outcome.set_exception(BrokenExecutor())
        self._running[ticket] = workers, outcome
        ticket.future.add_done_callback(partial(_stop_if_cancelled, outcome, time.monotonic()))
        outcome.add_done_callback(partial(self._settle, ticket))

    def _settle(self, ticket: Ticket, outcome: Future[Any]) -> None:
        error = None if outcome.cancelled() else outcome.exception()
        with self._lock:
            workers, _ = self._running.pop(ticket)
            # One that was killed may have held the lock of the pipe that they all share.
            if isinstance(error, LOST):
                self._give_up_on(workers)
            self._dispatch()
        with suppress(InvalidStateError):  # it was cancelled
            if error:
                ticket.future.set_exception(self._explained(error))
            elif not outcome.cancelled():
                ticket.future.set_result(pickle.loads(outcome.result()))

    def _explained(self, error: BaseException) -> BaseException:
        if isinstance(error, TimeoutError):
            limit = f"{self._longest_job:g} s"
            return UserError(f"This took over {limit} and was stopped. Use fewer rows.")
        if isinstance(error, LOST):
            return Interrupted(STOPPED)
        return UserError(STOPPED) if isinstance(error, MemoryError) else error


def _stop_if_cancelled(outcome: Future[Any], began: float, future: Future[Any]) -> None:
    if future.cancelled():
        timer = Timer(began + WORTH_RESTARTING - time.monotonic(), outcome.cancel)
        timer.daemon = True
        timer.start()
