"""What is read when the site is built, since the browser has no libraries to read it with."""

import gzip
import os
import pickle
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from svmviz.data.builtin import BUILT_IN, fixed
from svmviz.data.dataset import Dataset
from svmviz.lessons.loader import FOLDER_VARIABLE

INDEX = "index.pickle"


def bake(folder: Path, lessons: Path | None) -> None:
    """Every data set that is not generated, and a teacher's lesson files."""
    folder.mkdir(parents=True)
    if lessons:
        (folder / "lessons").mkdir()
        for path in lessons.glob("*.toml"):
            shutil.copyfile(path, folder / "lessons" / path.name)
    sets = {name: entry for name, entry in BUILT_IN.items() if not entry.generator}
    for number, entry in enumerate(sets.values()):
        rows = gzip.compress(pickle.dumps(entry.load(0, 0, 0)), 6, mtime=0)
        (folder / f"{number}.pickle.gz").write_bytes(rows)
    index = {name: replace(entry, load=None) for name, entry in sets.items()}  # type: ignore[arg-type]
    (folder / INDEX).write_bytes(pickle.dumps(index))


def install(path: str) -> None:
    """In the browser: take data and lessons from what `bake` wrote."""
    folder = Path(path)
    if (lessons := folder / "lessons").is_dir():
        os.environ[FOLDER_VARIABLE] = str(lessons)
    for number, (name, entry) in enumerate(pickle.loads((folder / INDEX).read_bytes()).items()):
        read = partial(_rows, folder / f"{number}.pickle.gz")
        BUILT_IN[name] = replace(entry, load=fixed(entry.title, entry.about, read).load)


def _rows(path: Path) -> Dataset:
    return pickle.loads(gzip.decompress(path.read_bytes()))
