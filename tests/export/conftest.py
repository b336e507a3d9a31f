import csv
import io

import numpy as np
import pytest

from svmviz.experiment.definition import DataChoice, View
from svmviz.experiment.prepare import prepare
from svmviz.experiment.result import run
from svmviz.experiment.upload import Upload
from svmviz.model.settings import Settings


@pytest.fixture
def trained():
    def train(data, replay=None, **values):
        settings = Settings(**values)
        problem = prepare(data, settings.kernel)
        return run(problem, settings, View(replay=replay))

    return train


@pytest.fixture
def table():
    """Makes an upload with the given column names, the last for the label, and labels."""

    def make(names, labels, rows=40):
        rng, file = np.random.default_rng(0), io.StringIO()
        codes = np.arange(rows) % len(labels)
        X = rng.normal(size=(rows, len(names) - 1)) + codes[:, None]
        body = [[*x, labels[code]] for x, code in zip(X.round(3).tolist(), codes, strict=True)]
        csv.writer(file).writerows([names, *body])
        upload = Upload("0", "table.csv", file.getvalue().encode(), label=len(names) - 1)
        return DataChoice(source="file", file=upload)

    return make


def uploaded(name, text):
    return Upload.of(name, text.encode())


def people(rows, seed, towns):
    """Numbers and categories, both with gaps."""
    rng, lines = np.random.default_rng(seed), ["id,town,age,salary,member,bought"]
    for row in range(rows):
        town, age = rng.choice([*towns, ""]), int(rng.integers(18, 70))
        bought = age + 25 * (town == "Ely") + rng.normal(0, 8) > 62
        cells = [f"{row:03}", town, "" if row % 9 == 4 else age, rng.integers(15, 150) * 1000]
        lines.append(
            ",".join(map(str, [*cells, rng.choice(["y", "n"]), "yes" if bought else "no"]))
        )
    return "\n".join(lines)


def sparse(features, classes=2, signed=False):
    rng, lines = np.random.default_rng(0), []
    for row in range(90):
        label, rare = row % classes, rng.choice(np.arange(7, features), 3, replace=False)
        columns = sorted({1 + label + row % 2, 6, *rare, *[features] * (row < 9)})
        values = rng.integers(1, 50, len(columns)) - 20.5 * signed
        lines.append(" ".join([str(label), *map("{}:{}".format, columns, values)]))
    return uploaded("sparse.txt", "\n".join(lines))


def weighted(classes):
    rng, names = np.random.default_rng(0), "pqr"[:classes]
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute colour {red,blue,amber}\n"
    rows = [
        f"{rng.normal(row % 4 % classes):.3f},{100 * rng.random():.1f},"
        f"{rng.choice(['red', 'blue', 'amber'])},{names[row % 4 % classes]},"
        f"{{{rng.integers(1, 6)}}}"
        for row in range(80)
    ]
    body = f"@attribute class {{{','.join(names)}}}\n@data\n" + "\n".join(rows)
    return uploaded("weighted.arff", head + body)


TOWNS = ["Rye", "Ely", "=Ayr"]
FILES = {
    "categories and gaps": {"file": uploaded("people.csv", people(90, 0, TOWNS))},
    "an unseen category": {
        "file": uploaded("people.csv", people(90, 0, TOWNS)),
        "test_file": uploaded("more.csv", people(40, 1, [*TOWNS, "Bath"])),
    },
    "too many rows to hold": {
        "file": uploaded("people.csv", people(1700, 0, TOWNS)),
        "test_size": 0.9,
    },
    "only categories": {"file": uploaded("people.csv", people(90, 0, TOWNS)), "features": (0, 3)},
    "only gaps": {"file": uploaded("people.csv", people(90, 0, TOWNS)), "features": (1, 2)},
    "sparse": {"file": sparse(60, signed=True)},
    "sparse and wide": {"file": sparse(3000, classes=3)},
    "row weights": {"file": weighted(2)},
    "row weights and three classes": {"file": weighted(3)},
}


@pytest.fixture(params=FILES)
def file_data(request):
    """Each kind of file that needs preparing."""
    return DataChoice("file", **FILES[request.param])
