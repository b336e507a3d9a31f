"""`svmviz train` and `svmviz tune`, from launch to exit, against the script one would write."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.datasets import make_moons

from benchmarks.report import Row, fastest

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
print(GridSearchCV(SVC(), grid, cv=5).fit(X, y).best_score_)
"""
COMMANDS = {  # our flags, the peer's script, and the result that both give
    "train": ([], TRAIN, "train_accuracy"),
    "tune": (["--Cs", GRID[0], "--sigmas", GRID[1]], TUNE, "best_accuracy"),
}


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for command, sizes in SIZES.items():
            for rows in sizes:
                X, y = make_moons(rows, noise=0.3, random_state=0)
                path = Path(folder, f"{rows}.csv")
                table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "class": y})
                table.round(5).to_csv(path, index=False)
                yield _compare(command, str(path), rows)


def _compare(command: str, path: str, rows: int) -> Row:
    flags, script, result = COMMANDS[command]
    printed: dict[str, bytes] = {}

    def seconds(name: str, *arguments: str) -> float:
        def run() -> None:
            done = subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
            printed[name] = done.stdout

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
        note="Gaussian kernel, imports included" + ("; 4 × 3 cells, 5 folds" if flags else ""),
    )
