import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from pebble.pool.process import PoolManager, ProcessPool

from svmviz.app.work import Host, Work
from svmviz.errors import UserError
from svmviz.server.pool import Pool


@pytest.fixture(scope="module")
def pool():
    pool = Pool(1)
    yield pool
    pool.shut_down()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def finished(pool, job, *args):
    """As a page gets it."""
    work = Work(Host(pool.share()))
    assert work.later(job, *args) is None
    wait_for(work.advance)
    return work.later(job, *args)


def die_once(marker):
    if not os.path.exists(marker):
        open(marker, "w").close()
        psutil.Process().kill()
    return "done"


def sleep_after(marker):
    Path(marker).write_text(str(os.getpid()))
    time.sleep(600)


def worker_at(marker):
    return psutil.Process(int(wait_for(lambda: marker.exists() and marker.read_text())))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def unpicklable():
    return lambda: None


def test_a_job_is_tried_again_when_its_worker_is_killed(pool, tmp_path):
    assert finished(pool, die_once, str(tmp_path / "marker")) == "done"


def test_a_worker_killed_while_idle_is_replaced(pool):
    first = finished(pool, os.getpid)
    psutil.Process(first).kill()
    assert finished(pool, os.getpid) != first


@pytest.mark.parametrize("stage", [ProcessPool, PoolManager], ids=["accepting", "queued"])
def test_a_job_is_tried_again_when_the_pool_breaks_as_it_arrives(pool, stage, monkeypatch):
    pool.renew()  # an earlier test may have left one that is about to break
    idle, workers = psutil.Process(finished(pool, os.getpid)), pool.start()

    def break_then_schedule(self, *args, **options):
        monkeypatch.undo()
        idle.kill()
        wait_for(lambda: not workers.active)
        time.sleep(0.05)  # for Pebble to fail the jobs that it knows of
        return self.schedule(*args, **options)

    monkeypatch.setattr(stage, "schedule", break_then_schedule)
    assert finished(pool, abs, -3) == 3


def test_a_job_that_always_kills_its_worker_ends_in_a_message(pool):
    with pytest.raises(UserError, match="lack of memory"):
        finished(pool, os._exit, 1)


@pytest.mark.parametrize("call", [(unpicklable,), (divmod, 1, 0), (os.stat, "no such file")])
def test_an_unexpected_error_is_a_message_and_a_log_entry(pool, call, caplog):
    with pytest.raises(UserError, match="could not work this out"):
        finished(pool, *call)
    assert "Traceback" in caplog.text
    assert finished(pool, abs, -1) == 1


def test_one_visitors_jobs_leave_a_worker_for_another_and_stop_when_cancelled(pool, tmp_path):
    heavy, marker = pool.share(), tmp_path / "started"
    long, following = heavy.submit(sleep_after, (marker,)), heavy.submit(abs, (-1,))
    worker = worker_at(marker)
    assert finished(pool, abs, -2) == 2
    assert not following.done()
    assert long.cancel()
    assert following.result(60) == 1
    wait_for(lambda: has_ended(worker))


def test_a_job_is_stopped_at_the_limit():
    pool = Pool(1, longest_job=0.1)
    with pytest.raises(UserError, match=r"over 0\.1 s"):
        finished(pool, time.sleep, 600)
    pool.shut_down()


def test_renewing_lets_a_job_finish_and_then_ends_the_workers(pool):
    first = psutil.Process(finished(pool, os.getpid))
    future = pool.share().submit(time.sleep, (0.5,))
    pool.renew()
    assert future.result(60) is None
    wait_for(lambda: has_ended(first))


def test_a_busy_worker_ends_with_its_parent(tmp_path):
    code = f"""if True:
        from tests.server.test_pool import Pool, sleep_after
        Pool(1).share().submit(sleep_after, [{str(tmp_path / "started")!r}]).result()
    """
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as parent:
        worker = worker_at(tmp_path / "started")
        parent.send_signal(signal.SIGTERM)  # which Python does not clean up after
    wait_for(lambda: has_ended(worker))
