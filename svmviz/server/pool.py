"""The processes that do long work, away from the frames of everyone else.

Each worker has a pipe of its own, so one that dies or is stopped takes only its own task with it.
"""

import logging
import multiprocessing
import os
import pickle
import signal
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from svmviz.app.work import Interrupted
from svmviz.errors import UserError
from svmviz.lessons.loader import FOLDER_VARIABLE, catalogue

T = TypeVar("T")

WORKERS = min(os.cpu_count() or 1, 4)
LONGEST_TASK = 300.0  # seconds
POLL = 0.05  # seconds between looks at whether a running task is still wanted
PIECE_BYTES, LARGE_RESULT = 2**20, 32 * 2**20
STOPPED = "The server stopped this work, probably for lack of memory. Use fewer rows."

log = logging.getLogger(__name__)


class Worker:
    def __init__(self) -> None:
        # Forking a process that has threads can deadlock.
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_work, args=[far_end], daemon=True)
        self.process.start()
        far_end.close()  # or the pipe would outlive the process

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Pool:
    """An executor whose tasks stop when their futures are cancelled. Workers start when needed."""

    def __init__(self, size: int, longest_task: float = LONGEST_TASK) -> None:
        self.tasks_at_once = size + 1
        self._longest_task = longest_task
        self._minders = ThreadPoolExecutor(size, "pool")  # one thread waits on each busy worker
        self._lock = Lock()
        self._idle: list[Worker] = []
        self._generation = 0
        self._is_shut_down = False

    def submit(self, task: Callable[..., T], args: tuple[Any, ...]) -> Future[T]:
        future: Future[T] = Future()  # never marked as running, so it can always be cancelled
        self._minders.submit(self._settle, future, task, args)
        return future

    def run(self, task: Callable[..., T], *args: Any) -> T:
        """Wait for the result. Whatever goes wrong is raised as a UserError."""
        try:
            with suppress(Interrupted):
                return self.submit(task, args).result()
            return self.submit(task, args).result()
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
        self._is_shut_down = True
        self._minders.shutdown()
        self.renew()

    def _settle(self, future: Future[T], task: Callable[..., T], args: tuple[Any, ...]) -> None:
        def is_unwanted() -> bool:
            return future.cancelled() or self._is_shut_down

        with suppress(InvalidStateError):  # it was cancelled
            try:
                future.set_result(self._in_worker(task, args, is_unwanted))
            except Exception as error:
                # A traceback would keep the arguments, which may be somebody's rows.
                future.set_exception(error.with_traceback(None))

    def _in_worker(
        self, task: Callable[..., T], args: tuple[Any, ...], is_unwanted: Callable[[], bool]
    ) -> T:
        if is_unwanted():
            raise Interrupted(STOPPED)
        generation, worker = self._generation, self._free_worker()
        deadline, is_reusable = time.monotonic() + self._longest_task, False
        try:
            _send(worker.pipe, (task, args))
            while not worker.pipe.poll(POLL):
                if is_unwanted():
                    raise Interrupted(STOPPED)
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

    def _free_worker(self) -> Worker:
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).process.is_alive():
                    return worker
                worker.stop()
        return Worker()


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


def use_one_thread() -> None:
    """Visitors, not one visitor's matrices, are what should share the cores."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for libraries not yet loaded, and for workers
    threadpool_limits(1)


def _work(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the server, which stops us
    use_one_thread()
    if hasattr(os, "nice"):
        os.nice(15)
    if os.environ.get(FOLDER_VARIABLE):
        catalogue()  # a task may name a lesson's data set
    with suppress(EOFError, OSError):  # the server has gone
        while pipe.poll(None):
            _answer(pipe)


def _answer(pipe: Connection) -> None:
    """In a function of its own, so that an idle worker holds nothing of its last task."""
    try:
        (task, args), _ = _receive(pipe)
        _send(pipe, (task(*args), None))
    except UserError as error:
        _send(pipe, (None, error))
    except MemoryError:
        _send(pipe, (None, UserError(STOPPED)))
    except Exception:
        _send(pipe, (None, RuntimeError(traceback.format_exc())))


background = Pool(WORKERS)  # for the pages
errands = Pool(2)  # for reading files and making downloads, which must not queue behind maps
