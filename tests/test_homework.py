"""Runs every recipe of docs/homework.md, on both sides."""

import io
import json
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import pipeline, preprocessing, svm
from sklearn.datasets import dump_svmlight_file, make_moons

from svmviz.cli.main import main

PAGE = (Path(__file__).parents[1] / "docs" / "homework.md").read_text("utf-8")
X, Y = make_moons((60, 40), noise=0.3, random_state=0)
X = (X * (1, 2) + (2, 3)).round(3)
CLOSE = 1e-3


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def recipes(heading):
    section = PAGE.partition(f"### {heading}\n")[2].partition("\n#")[0]
    rows = re.findall(r"(?m)^\| `(.+)` \| `(.+)` \|$", section)
    assert rows
    return pytest.mark.parametrize(("theirs", "flags"), rows)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(words):
        assert main(words.split()) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def ours(command):
    """The facts and the f that a recipe's flags give."""
    pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": Y}).to_csv("d.csv", index=False)

    def train(flags):
        usual = "--test-size 0 --scale none --no-cv --json --save m.json"
        facts = json.loads(command(f"train d.csv {usual} {flags}"))
        return facts, pd.read_csv(io.StringIO(command("predict m.json d.csv")))["f"].to_numpy()

    return train


def shell(words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def test_the_worked_example(command):
    Path("points.csv").write_text(block("csv"))
    typed, *shown = block("console").splitlines()
    printed = [line.split() for line in command(typed.removeprefix("$ svmviz ")).splitlines()]
    assert [line for line in shown if line.split() not in printed] == []

    names = {}
    exec(block("python"), names)
    for code, answer in re.findall(r"(?m)^(\S+)  # (\[.*\])", block("python")):
        assert eval(code, names) == pytest.approx(np.array(json.loads(answer)))


@recipes("scikit-learn")
def test_scikit_learn(ours, theirs, flags):
    peer = eval(theirs, vars(svm) | vars(pipeline) | vars(preprocessing))
    last = peer[-1] if hasattr(peer, "steps") else peer
    last.set_params(tol=1e-6)
    peer.fit(X, Y)
    facts, f = ours(flags)
    assert f == pytest.approx(getattr(peer, "decision_function", peer.predict)(X), abs=CLOSE)
    assert facts["support_vectors"] == len(last.support_)


@cache
def has_e1071():
    probe = ["Rscript", "-e", "library(e1071)"]
    return shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode


@recipes("R's e1071")
def test_e1071(ours, theirs, flags):
    if not has_e1071():
        pytest.skip("needs R with e1071")
    facts, f = ours(flags)
    code = f"""library(e1071); d <- read.csv("d.csv"); m <- {theirs[:-1]}, tolerance=1e-6)
    cat(m$tot.nSV, m$decision.values)"""
    count, *values = map(float, shell(["Rscript", "-e", code]).split())
    sign = -1 if "factor" in theirs and Y[0] == 0 else 1  # the first row's class is positive
    assert sign * f == pytest.approx(values, abs=CLOSE)
    assert facts["support_vectors"] == count


@pytest.mark.skipif(not shutil.which("svm-train"), reason="needs libsvm-tools")
@recipes("LIBSVM")
def test_libsvm(ours, theirs, flags):
    facts, _ = ours(flags)
    dump_svmlight_file(X, Y if "-s 3" in theirs else 2 * Y - 1, "d", zero_based=False)
    if theirs.startswith("svm-scale"):
        Path("d").write_text(shell(["svm-scale", "d"]))
    printed = shell([*theirs.rpartition("`")[2].split(), "-e", "1e-6", "d"])
    found = {name: float(value) for name, value in re.findall(r"(\w+) = ([-\d.]+)", printed)}
    assert found["obj"] == pytest.approx(-facts["objective"], rel=1e-4)
    assert found["rho"] == pytest.approx(-facts["intercepts"][0], abs=CLOSE)
    assert found["nSV"] == facts["support_vectors"]
