"""`svmviz train`, `tune` and `predict`, from launch to exit, against a script of one's own."""

import io
import json
import pickle
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_moons
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

from benchmarks.report import Row, fastest
from svmviz.export.model_file import load_model, predict_file

GRID = "0.1,1,10,100", "0.2,0.5,1"
SIZES = {"train": (300, 20_000), "tune": (300, 3_000)}
SAME_ACCURACY = 0.02  # the two shuffle their folds differently

PEER = """
import sys
import pandas as pd
from sklearn.svm import SVC

table = pd.read_csv(sys.argv[1])
X, y = table.iloc[:, :-1], table.iloc[:, -1]
"""
TRAIN = PEER + "print(SVC(C=1, gamma=2).fit(X, y).score(X, y))"
TUNE = f"""{PEER}
from sklearn.model_selection import GridSearchCV

grid = {{"C": [{GRID[0]}], "gamma": [1 / (2 * sigma**2) for sigma in [{GRID[1]}]]}}
print(GridSearchCV(SVC(), grid, cv=5, n_jobs=-1).fit(X, y).best_score_)
"""
COMMANDS = {  # our flags, the peer's script, and the result that both give
    "train": (["--sigma", "0.5", "--no-cv"], TRAIN, "train_accuracy"),
    "tune": (["--Cs", GRID[0], "--sigmas", GRID[1]], TUNE, "best_accuracy"),
}

# The same job: read the rows, keep their cells, and write them with the label and the score.
PREDICT = """
def predict(model, path):
    import pandas as pd

    table = pd.read_csv(path, dtype={"id": str})
    f = model.decision_function(table)
    table = table.assign(predicted=model.classes_[(f > 0).astype(int)], f=f)
    return table.to_csv(index=False).encode()
"""
PREDICT_SCRIPT = f"""{PREDICT}
import pickle, sys

with open(sys.argv[1], "rb") as file:
    sys.stdout.buffer.write(predict(pickle.load(file), sys.argv[2]))
"""
NEW_ROWS = {"gaussian": 20_000, "linear": 100_000}


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for command, sizes in SIZES.items():
            for rows in sizes:
                X, y = make_moons(rows, noise=0.3, random_state=0)
                path = Path(folder, f"{rows}.csv")
                table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "class": y})
                table.round(5).to_csv(path, index=False)
                yield _compare(command, str(path), rows)
        for kernel, rows in NEW_ROWS.items():
            yield from _predict(Path(folder), kernel, rows)


def _customers(rows: int, seed: int) -> pd.DataFrame:
    """An id, six numbers with gaps, two categories and a label."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 6))
    table = pd.DataFrame((100 * X).round(2), columns=list("abcdef")).mask(
        rng.random(X.shape) < 0.02
    )
    table.insert(0, "id", [f"{row:06}" for row in range(rows)])
    table["town"] = rng.choice(["Ayr", "Bath", "Ely", "Rye"], rows)
    table["member"] = rng.choice(["y", "n"], rows)
    leaning = X[:, 0] - X[:, 1] + (table.town == "Ely") + rng.normal(size=rows)
    return table.assign(bought=np.where(leaning > 0, "yes", "no"))


def _predict(folder: Path, kernel: str, rows: int) -> Iterator[Row]:
    known, new, saved, pickled = (folder / name for name in ("a.csv", "b.csv", "m.json", "m.pkl"))
    table = _customers(3_000, 0)
    table.to_csv(known, index=False)
    _customers(rows, 1).drop(columns="bought").to_csv(new, index=False)
    flags = "--kernel", kernel, "--test-size", "0", "--no-cv", "--save", saved
    _output("-m", "svmviz", "train", known, *flags)
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), list("abcdef")),
        (OneHotEncoder(handle_unknown="ignore"), ["town", "member"]),
    )
    peer = make_pipeline(columns, LinearSVC() if kernel == "linear" else SVC())
    pickled.write_bytes(pickle.dumps(peer.fit(table.drop(columns="bought"), table.bought)))
    script: dict = {}
    exec(PREDICT, script)
    ways = {
        "imports included": (
            lambda: _output("-m", "svmviz", "predict", saved, new),
            lambda: _output("-c", PREDICT_SCRIPT, pickled, new),
        ),
        "in a running process": (
            lambda: predict_file(load_model(saved.read_bytes()), new.name, new.read_bytes()).csv,
            lambda: script["predict"](pickle.loads(pickled.read_bytes()), new),
        ),
    }
    for note, (ours, theirs) in ways.items():
        found, expected = (pd.read_csv(io.BytesIO(run())).predicted for run in (ours, theirs))
        assert (found == expected).mean() > 1 - SAME_ACCURACY
        yield Row(
            task=f"`svmviz predict` on {rows:,} rows, {kernel} kernel",
            peer=f"pandas and a pipeline with `{type(peer[-1]).__name__}`",
            ours=fastest(ours, budget=2),
            theirs=fastest(theirs, budget=2),
            target=1,
            note=f"gaps and categories; {note}",
        )


def _output(*arguments: str | Path) -> bytes:
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout


def _compare(command: str, path: str, rows: int) -> Row:
    flags, script, result = COMMANDS[command]
    printed: dict[str, bytes] = {}

    def seconds(name: str, *arguments: str) -> float:
        def run() -> None:
            printed[name] = _output(*arguments)

        return fastest(run, budget=3)

    ours = seconds("ours", "-m", "svmviz", command, path, "--test-size", "0", "--json", *flags)
    theirs = seconds("theirs", "-c", script, path)
    np.testing.assert_allclose(
        json.loads(printed["ours"])[result], float(printed["theirs"]), atol=SAME_ACCURACY
    )
    return Row(
        task=f"`svmviz {command}` on a file of {rows:,} rows",
        peer="pandas and scikit-learn",
        ours=ours,
        theirs=theirs,
        note="Gaussian kernel, imports included" + "; 4 × 3 cells, 5 folds" * (command == "tune"),
    )
