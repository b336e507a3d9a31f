"""The processes that do long work, away from the frames of everyone else.

Each worker has a pipe of its own, so one that dies or is stopped takes only its own task with it.
Whoever has had the least of the workers' time goes next, and nobody waits behind a long task.
"""

import logging
import multiprocessing
import os
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from threading import Lock
from types import FrameType
from typing import Any, TypeVar
from weakref import WeakSet

from threadpoolctl import threadpool_limits

from svmviz.app.work import Interrupted
from svmviz.errors import UserError
from svmviz.lessons.loader import FOLDER_VARIABLE, catalogue
from svmviz.model.threads import blas_libraries

T = TypeVar("T")

WORKERS = min(os.cpu_count() or 1, 4)
LONGEST_TASK = 300.0  # seconds
LONG_TASK = 0.3  # seconds, after which a task makes room for other visitors' beside it
HALF_LIFE = 10.0  # seconds, of the time that is held against a visitor
FREE_TIME = 1.0  # seconds. Visitors who have had less are served in the order that they asked.
POLL = 0.05  # seconds between looks at whether a running task is still wanted
# Starting a worker costs a second of a core, so one is first asked to drop an unwanted task.
DROP = getattr(signal, "SIGUSR1", None)  # Windows has none
GRACE = 1.0  # seconds, after which the worker is stopped
PIECE_BYTES, LARGE_RESULT = 2**20, 32 * 2**20
# For child processes. glibc would keep freed memory apart for each thread that builds frames, and
# would hand a frame's grids back to the system, only to fault their pages in again for the next.
ALLOCATOR = {
    "MALLOC_ARENA_MAX": 1,
    "MALLOC_MMAP_THRESHOLD_": 8 * 2**20,
    "MALLOC_TRIM_THRESHOLD_": 32 * 2**20,
}
STOPPED = "The server stopped this work, probably for lack of memory. Use fewer rows."

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, niceness: int) -> None:
        # Forking a process that has threads can deadlock.
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_work, args=[far_end], daemon=True)
        self.process.start()
        far_end.close()  # or the pipe would outlive the process
        self.is_ready = False
        if self.process.pid and hasattr(
            os, "setpriority"
        ):  # from here, so that it holds for the imports too
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self.process.pid, os.nice(0) + niceness)

    def ask_to_drop_task(self) -> None:
        if DROP and self.process.pid and self.process.is_alive():
            os.kill(self.process.pid, DROP)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Share:
    """One visitor's executor. Its tasks stop when their futures are cancelled."""

    def __init__(self, pool: "Pool", tasks_at_once: int) -> None:
        self._pool, self.tasks_at_once = pool, tasks_at_once
        self._seconds, self._counted_at = 0.0, time.monotonic()

    def submit(self, task: Callable[..., T], args: tuple[Any, ...]) -> Future[T]:
        future: Future[T] = Future()  # never marked as running, so it can always be cancelled
        self._pool.enqueue(Job(self, future, task, args))
        return future

    def recent_seconds(self, now: float) -> float:
        return self._seconds * 0.5 ** ((now - self._counted_at) / HALF_LIFE)

    def charge(self, began: float) -> None:
        now = time.monotonic()
        self._seconds, self._counted_at = self.recent_seconds(now) + now - began, now


@dataclass(eq=False)
class Job:
    share: Share
    future: Future[Any]
    task: Callable[..., Any]
    args: tuple[Any, ...]


class Pool:
    """It runs `size` tasks at once, and as many again beside long ones."""

    def __init__(self, size: int, longest_task: float = LONGEST_TASK, niceness: int = 15) -> None:
        self._size, self._longest_task, self._niceness = size, longest_task, niceness
        self._threads = ThreadPoolExecutor(2 * size, "pool")  # one waits on each busy worker
        self._lock = Lock()
        self._shares: WeakSet[Share] = WeakSet()
        self._waiting: list[Job] = []
        self._running: dict[Job, float] = {}  # with the time at which each began
        self._idle: list[Worker] = []
        self._generation = 0
        self._is_shut_down = False

    def share(self) -> Share:
        """For a visitor, who keeps it as long as they stay."""
        self._shares.add(share := Share(self, self._size + 1))
        self._start_all_for_company()
        return share

    def enqueue(self, job: Job) -> None:
        with self._lock:
            self._waiting.append(job)
        self._dispatch()

    def run(self, task: Callable[..., T], *args: Any) -> T:
        """Wait for the result. Whatever goes wrong is raised as a UserError."""
        share = Share(self, 1)
        try:
            with suppress(Interrupted):
                return share.submit(task, args).result()
            return share.submit(task, args).result()
        except UserError:
            raise
        except Exception:
            log.exception("A task failed")
            raise UserError("svmviz could not work this out. The server's log says why.") from None

    def renew(self) -> None:
        """Replace the workers, and whatever their libraries have cached. Busy ones finish first."""
        with self._lock:
            idle, self._idle = self._idle, []
            self._generation += 1
        for worker in idle:
            worker.stop()

    def shut_down(self) -> None:
        with self._lock:
            self._is_shut_down = True
            for job in self._waiting:
                job.future.cancel()
        self._threads.shutdown()
        self.renew()

    def _dispatch(self) -> None:
        with self._lock:
            self._waiting = [job for job in self._waiting if not job.future.cancelled()]
            while not self._is_shut_down and (job := self._next_job()):
                self._waiting.remove(job)
                self._running[job] = time.monotonic()
                self._threads.submit(self._settle, job)

    def _next_job(self) -> Job | None:
        long_jobs, now = self._long_jobs(), time.monotonic()
        if len(self._running) >= self._size + min(len(long_jobs), self._size):
            return None
        # The room beside long tasks is not for more of the same.
        barred = {job.share for job in long_jobs if len(self._running) >= self._size}

        def seconds_had(job: Job) -> float:
            own = (began for other, began in self._running.items() if other.share is job.share)
            return max(FREE_TIME, job.share.recent_seconds(now) + sum(now - began for began in own))

        candidates = (job for job in self._waiting if job.share not in barred)
        return min(candidates, key=seconds_had, default=None)

    def _long_jobs(self) -> list[Job]:
        now = time.monotonic()
        return [job for job, began in self._running.items() if now - began > LONG_TASK]

    def _settle(self, job: Job) -> None:
        def is_unwanted() -> bool:
            return job.future.cancelled() or self._is_shut_down

        with suppress(InvalidStateError):  # it was cancelled
            try:
                job.future.set_result(self._in_worker(job.task, job.args, is_unwanted))
            except Exception as error:
                # A traceback would keep the arguments, which may be somebody's rows.
                job.future.set_exception(error.with_traceback(None))
        with self._lock:
            job.share.charge(self._running.pop(job))
        self._dispatch()

    def _in_worker(
        self, task: Callable[..., T], args: tuple[Any, ...], is_unwanted: Callable[[], bool]
    ) -> T:
        if is_unwanted():
            raise Interrupted(STOPPED)
        generation, worker = self._generation, self._free_worker()
        deadline, is_reusable = time.monotonic() + self._longest_task, False
        try:
            while not worker.is_ready:
                self._dispatch()
                if is_reusable := is_unwanted():  # stopping it would only mean starting another
                    raise Interrupted(STOPPED)
                worker.is_ready = worker.pipe.poll(POLL) and bool(worker.pipe.recv())
            _send(worker.pipe, (task, args))
            last_wanted = time.monotonic()
            while not worker.pipe.poll(POLL):
                if not is_unwanted():
                    last_wanted = time.monotonic()
                elif time.monotonic() - last_wanted < GRACE:
                    worker.ask_to_drop_task()
                else:
                    raise Interrupted(STOPPED)
                self._dispatch()  # this task may have become a long one
                self._start_all_for_company()
                if time.monotonic() > deadline:
                    limit = f"{self._longest_task:g} s"
                    raise UserError(f"This took over {limit} and was stopped. Use fewer rows.")
            (result, error), size = _receive(worker.pipe)
            is_reusable = size < LARGE_RESULT  # the libraries that made one keep their memory
        except (EOFError, OSError):
            result, error = None, Interrupted(STOPPED)
        finally:
            with self._lock:
                if is_reusable := is_reusable and generation == self._generation:
                    self._idle.append(worker)
            if not is_reusable:
                worker.stop()
        if error:
            raise error
        return result

    def _start_all_for_company(self) -> None:
        """Then nobody waits for one to start, and a class's memory is settled from the outset."""
        with self._lock:
            if len(self._shares) > 1 and not self._is_shut_down:
                lacking = 2 * self._size - len(self._idle) - len(self._running)
                self._idle[:0] = [Worker(self._niceness) for _ in range(lacking)]

    def _free_worker(self) -> Worker:
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).process.is_alive():
                    return worker
                worker.stop()
        return Worker(self._niceness)


def _send(pipe: Connection, value: Any) -> None:
    """Arrays go in pieces from where they lie: a pickle of them would be a second copy."""
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    arrays = [buffer.raw() for buffer in buffers]
    pipe.send((rest, [len(array) for array in arrays]))
    for array in arrays:
        for start in range(0, len(array), PIECE_BYTES):
            pipe.send_bytes(array[start : start + PIECE_BYTES])


def _receive(pipe: Connection) -> tuple[Any, int]:
    """The value, and the bytes in its arrays."""
    rest, sizes = pipe.recv()
    arrays = [bytearray(size) for size in sizes]
    for array in arrays:
        for start in range(0, len(array), PIECE_BYTES):
            pipe.recv_bytes_into(array, start)
    return pickle.loads(rest, buffers=arrays), sum(sizes)


def share_the_cores() -> None:
    """Visitors, not one visitor's matrices, are what should share the cores."""
    # A thread that lets go of the interpreter, as NumPy does hundreds of times in a frame, waits
    # this long each time to get it back from a busy one.
    sys.setswitchinterval(1e-4)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for libraries not yet loaded, and for workers
    threadpool_limits(1)
    blas_libraries()  # found now, or the search would count in the first training time shown
    for name, value in ALLOCATOR.items():
        os.environ.setdefault(name, str(value))


def begin_child_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the server, which stops us
    share_the_cores()
    if os.environ.get(FOLDER_VARIABLE):
        catalogue()  # a task may name a lesson's data set


class Dropped(BaseException):
    """Raised within an unwanted task. Like Ctrl+C, it passes the task's own handlers."""


def _drop(_: int, frame: FrameType | None) -> None:
    """Only in a task: a message or an import that was broken off would spoil the worker."""
    stack = [each.f_code for each, _ in traceback.walk_stack(frame)]
    if _run.__code__ in stack and not any("importlib" in code.co_filename for code in stack):
        raise Dropped


def _run(task: Callable[..., T], args: tuple[Any, ...]) -> T:
    return task(*args)


def _work(pipe: Connection) -> None:
    begin_child_process()
    if DROP:
        signal.signal(DROP, _drop)
    import_module("svmviz.server.renderer")  # with the pages, whose tasks it is about to get
    with suppress(EOFError, OSError):  # the server has gone
        pipe.send("ready")
        while pipe.poll(None):
            _answer(pipe)


def _answer(pipe: Connection) -> None:
    """In a function of its own, so that an idle worker holds nothing of its last task."""
    try:
        (task, args), _ = _receive(pipe)
        _send(pipe, (_run(task, args), None))
    except Dropped:
        _send(pipe, (None, Interrupted(STOPPED)))
    except UserError as error:
        _send(pipe, (None, error))
    except MemoryError:
        _send(pipe, (None, UserError(STOPPED)))
    except Exception:
        _send(pipe, (None, RuntimeError(traceback.format_exc())))


background = Pool(WORKERS)  # for the pages
# For reading files and making downloads, which must not starve while a class drags its sliders.
file_work = Pool(2, niceness=5)
