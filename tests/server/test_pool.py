import os
import signal
import time
import weakref

import numpy as np
import psutil
import pytest

from svmviz.app.work import Host, Work
from svmviz.errors import UserError
from svmviz.server.pool import DROP, Pool

_last_rows = []


@pytest.fixture(scope="module")
def pool():
    pool = Pool(1)
    yield pool
    pool.shut_down()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def finished(pool, task, *args):
    """As a page gets it."""
    work = Work(Host(pool.share()))
    assert work.later(task, *args) is None
    wait_for(work.advance)
    return work.later(task, *args)


def die_once(marker):
    if not os.path.exists(marker):
        open(marker, "w").close()
        os.kill(os.getpid(), signal.SIGTERM)
    return "done"


def sleep_after(marker):
    marker.touch()
    time.sleep(600)


def sleep_deaf_after(marker):
    """As if within one long call of a library."""
    if DROP:
        signal.signal(DROP, signal.SIG_IGN)
    sleep_after(marker)


def unpicklable():
    return lambda: None


def watch(rows):
    _last_rows.append(weakref.ref(rows))


def holds_last_rows():
    return _last_rows[-1]() is not None


def test_work_is_tried_again_when_its_worker_is_killed(pool, tmp_path):
    assert finished(pool, die_once, str(tmp_path / "page")) == "done"
    assert pool.run(die_once, str(tmp_path / "file")) == "done"


def test_a_worker_killed_while_idle_is_replaced(pool):
    first = pool.run(os.getpid)
    psutil.Process(first).kill()
    assert finished(pool, os.getpid) != first


def test_a_task_that_always_kills_its_worker_ends_in_a_message(pool):
    with pytest.raises(UserError, match="lack of memory"):
        finished(pool, os._exit, 1)


@pytest.mark.parametrize("call", [(unpicklable,), (divmod, 1, 0), (os.stat, "no such file")])
def test_an_unexpected_error_is_a_message_and_a_log_entry(pool, call, caplog):
    for ask in (Pool.run, finished):
        caplog.clear()
        with pytest.raises(UserError, match="could not work this out"):
            ask(pool, *call)
        assert "in _answer" in caplog.text


def test_arguments_that_do_not_pickle_are_a_message(pool):
    with pytest.raises(UserError, match="could not work this out"):
        pool.run(abs, lambda: None)
    assert pool.run(abs, -1) == 1


@pytest.mark.parametrize("task", [sleep_after, sleep_deaf_after])
def test_cancelling_stops_a_running_task_and_only_if_need_be_its_worker(pool, tmp_path, task):
    worker = pool.run(os.getpid)
    future = pool.share().submit(task, (tmp_path / "started",))
    wait_for((tmp_path / "started").exists)
    assert future.cancel()
    wait_for(lambda: not pool._running)
    is_spared = task is sleep_after and DROP is not None
    assert psutil.pid_exists(worker) == is_spared
    assert (pool.run(os.getpid) == worker) == is_spared


def test_a_task_is_stopped_at_the_limit():
    pool = Pool(1, longest_task=0.1)
    with pytest.raises(UserError, match=r"over 0\.1 s"):
        pool.run(time.sleep, 600)
    pool.shut_down()


def test_neither_side_keeps_a_finished_task(pool):
    rows = np.zeros(3)
    here = weakref.ref(rows)
    pool.run(watch, rows)
    del rows
    wait_for(lambda: here() is None)
    assert not pool.run(holds_last_rows)


def test_renewing_lets_a_busy_worker_finish_and_then_replaces_it(pool):
    first = pool.run(os.getpid)
    future = pool.share().submit(time.sleep, (0.5,))
    wait_for(lambda: first not in [worker.process.pid for worker in pool._idle])
    pool.renew()
    assert future.result() is None
    assert not psutil.pid_exists(first)


def test_a_long_task_makes_room_for_another_visitors_but_not_for_its_own(pool, tmp_path):
    heavy = pool.share()
    long, following = heavy.submit(sleep_after, (tmp_path / "started",)), heavy.submit(abs, (-1,))
    wait_for((tmp_path / "started").exists)
    assert pool.run(abs, -2) == 2
    assert not following.done()
    long.cancel()
    assert following.result(60) == 1


def test_whoever_has_had_less_of_the_workers_time_goes_first(pool, monkeypatch):
    monkeypatch.setattr("svmviz.server.pool.LONG_TASK", 600)
    wait_for(lambda: not pool._running)
    heavy, light = pool.share(), pool.share()
    heavy.charge(time.monotonic() - 100)
    blocking = heavy.submit(time.sleep, (600,))
    asked_first, asked_last = heavy.submit(time.time, ()), light.submit(time.time, ())
    blocking.cancel()
    assert asked_last.result(60) < asked_first.result(60)


def test_every_worker_starts_with_the_second_visitor_so_that_memory_takes_no_later_step():
    pool = Pool(1)
    shares = [pool.share()]
    assert not pool._idle
    shares.append(pool.share())
    started = {worker.process.pid for worker in pool._idle}
    assert len(started) == 2
    assert {share.submit(os.getpid, ()).result(60) for share in shares} <= started
    pool.shut_down()
