import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from joblib import cpu_count

pytestmark = pytest.mark.skipif(
    os.name != "posix" or cpu_count() < 2, reason="needs POSIX and two cores"
)

LONG_MAP = """if True:
    import signal, sys
    from svmviz.cli.main import main
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.exit(main("tune overlap --size 5000 --sigmas 0.01,0.02,0.03,0.05".split()))
"""


def busy_children(command, seconds):
    children = psutil.Process(command.pid).children()
    return [child for child in children if sum(child.cpu_times()[:2]) > seconds]


@pytest.mark.parametrize("seconds", [0.1, 0.8], ids=["while workers start", "while they work"])
@pytest.mark.parametrize(
    "send", [os.killpg, os.kill], ids=["from a terminal", "to the command alone"]
)
def test_ctrl_c_stops_the_map_quietly_and_leaves_no_workers(send, seconds):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", LONG_MAP], start_new_session=True, **pipes
    ) as command:
        try:
            while len(workers := busy_children(command, seconds)) < 2:
                assert command.poll() is None
                time.sleep(0.02)
            send(command.pid, signal.SIGINT)
            # The pipes close only when every process that inherited them has ended.
            out, errors = command.communicate(timeout=30)
        except BaseException:
            os.killpg(command.pid, signal.SIGKILL)
            raise
    assert (command.returncode, out) == (130, "")
    assert errors.endswith("svmviz: error: Interrupted.\n")
    assert "Traceback" not in errors
    assert "Warning" not in errors
    assert not psutil.wait_procs(workers, timeout=10)[1]


def test_a_finished_map_leaves_no_workers_and_is_scored_as_asked(facts):
    before = set(psutil.Process().children())
    found = facts("tune lopsided --size 600 --kernel linear --class-weight balanced --cv 25")
    started = set(psutil.Process().children()) - before
    assert not [child for child in started if "popen_loky" in " ".join(child.cmdline())]
    assert found["measure"] == "Cross-validated balanced accuracy"
    assert found["best_accuracy"] > 0.7
    assert facts("tune lopsided --Cs 1 --sigmas 1 --scoring auc")["scoring"] == "auc"
