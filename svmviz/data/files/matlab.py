"""MATLAB and Octave files: a matrix of features and a vector of labels."""

import io
import os
import pickle
import re
import struct
import subprocess
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from svmviz.data.dataset import DataError, compact, dense, is_sparse, stacked
from svmviz.data.files.roles import label_rank
from svmviz.data.files.sheet import NO_ROWS, Column, Sheet, listed, unique_names
from svmviz.data.limits import MAX_UNPACKED_BYTES, check_shape, check_unpacked

Variables = dict[str, Any]  # a struct's field is named like "train.X"

HEADER_BYTES = 128
COMPRESSED = 15  # the tag of a variable that is a zlib stream
PIECE_BYTES = 16_384
MAX_SECONDS = 60
MAX_MEMORY = 5 * MAX_UNPACKED_BYTES
DAMAGED = "The .mat file is damaged or cut short. Save it again."
_USE = re.compile(r"_?(train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?|cv)_?", re.IGNORECASE)


def read_matlab(content: bytes, test: bool) -> Sheet:
    """`test` asks for the test rows alone, of a file that may hold training rows as well."""
    loaded = _load_octave(content) if content.startswith(b"#") else _load_apart(content)
    variables = {name: value for name, value in _flattened(loaded) if _is_data(value)}
    uses: dict[str, Variables] = {}
    for name, value in variables.items():
        uses.setdefault(_use(name), {})[name] = value
    if not uses:
        raise DataError("The file holds no numeric matrix. Save the variables X and y in it.")
    order = ("test", "train", "", "val") if test else ("train", "", "test", "val")
    main = max(filter(uses.__contains__, order), key=lambda use: len(uses[use]) > 1)
    sets = {"train": _pair(uses[main])}
    if main in ("train", "") and not test:
        if "val" in uses:
            sets["val"] = _pair(uses["val"])
        with suppress(DataError, KeyError):  # test rows may have no labels, and then go unused
            X, y = _pair(uses["test"])
            if bool(y) == bool(sets["train"][1]):
                sets["test"] = X, y
    return _sheet(sets, variables)


def _flattened(variables: Variables, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _use(name: str) -> str:
    """Which rows a variable holds, going by names such as Xval, y_train and test.X."""
    for word in name.split("."):
        if (found := _USE.search(word)) and not (found.start() and found.end() < len(word)):
            return {"tr": "train", "te": "test"}.get(found[1][:2].lower(), "val")
    return ""


def _stem(name: str) -> str:
    return _USE.sub("", name.rpartition(".")[2])


def _is_data(value: Any) -> bool:
    if getattr(value, "ndim", 0) not in (1, 2):
        return False
    if value.dtype.kind in "OU":
        return value.ndim == 1 and all(isinstance(cell, str) for cell in value)
    return value.dtype.kind in "biuf"


def _pair(variables: Variables) -> tuple[str, str | None]:
    """The names of the features and the labels. A lone matrix holds its labels as a column."""
    vectors = [name for name, value in variables.items() if value.ndim == 1 or 1 in value.shape]
    matrices = [name for name in variables if name not in vectors]
    if len(variables) == len(matrices) == 1:
        return matrices[0], None
    labels = [name for name in vectors if label_rank(_stem(name)) is not None] or vectors
    pairs = [
        (X, y)
        for X in matrices or vectors
        for y in labels
        if y != X and max(variables[y].shape) in variables[X].shape
        if variables[X].dtype.kind not in "OU"
    ]
    pairs = [(X, y) for X, y in pairs if _stem(X).lower() == "x"] or pairs
    if len(pairs) != 1:
        raise DataError(
            f"Cannot tell the features and the labels among {listed(list(variables))}. "
            "Save a matrix X and a vector y with one label for each of its rows."
        )
    return pairs[0]


def _sheet(sets: dict[str, tuple[str, str | None]], variables: Variables) -> Sheet:
    blocks, labels = {}, []
    for use, (X, y) in sets.items():
        matrix = variables[X][:, None] if variables[X].ndim == 1 else variables[X]
        if y and matrix.shape[0] != max(variables[y].shape):
            matrix = matrix.T
        rows, width = matrix.shape
        check_shape(rows, width, matrix.nnz if is_sparse(matrix) else None)
        blocks[use] = compact(matrix)
        labels += [dense(variables[y]).ravel()] if y else []
    if len({block.shape[1] for block in blocks.values()}) > 1 or 0 < len(labels) < len(blocks):
        raise DataError(
            "The held-out rows have other columns than the training rows. Save both alike."
        )
    counts = {use: block.shape[0] for use, block in blocks.items()}
    rows = sum(counts.values())
    if not counts["train"] or not width:
        raise DataError(NO_ROWS)
    check_shape(rows, width, 0 if is_sparse(blocks["train"]) else None)
    numbers = stacked(list(blocks.values()))
    names = [f"x{place}" for place in range(1, width + 1)]
    if labels:
        names.append(str(sets["train"][1]).rpartition(".")[2])
        if is_sparse(numbers):
            numbers.resize((rows, width + 1))
        else:
            numbers = np.pad(numbers, ((0, 0), (0, 1)))
    unused = [name for name in variables if not any(name in pair for pair in sets.values())]
    return Sheet(
        format="MATLAB file",
        names=unique_names(names),
        numbers=numbers,
        others={width: _label_column(np.concatenate(labels))} if labels else {},
        lines=np.arange(1, rows + 1),
        label=width if labels else None,
        validation_rows=counts.get("val", 0),
        test_rows=counts.get("test", 0),
        notes=(f"Variables not used: {listed(unused)}.",) if unused else (),
    )


def _label_column(labels: Any) -> Column:
    if labels.dtype.kind not in "OU":
        return Column.of_numbers(labels)
    from svmviz.data.files.cells import to_column  # the loading process does without Arrow

    return to_column([str(label) for label in labels], np.arange(len(labels)))


def _load_octave(content: bytes) -> Variables:
    """The text that Octave's plain `save` writes."""
    blocks = iter(re.split(r"(?m)^# name: ", content.decode(errors="replace"))[1:])
    try:
        return dict(_octave_variable(block, blocks) for block in blocks)
    except DataError:
        raise
    except (ValueError, LookupError, StopIteration, RuntimeError, OverflowError) as error:
        raise DataError(DAMAGED) from error


def _octave_variable(block: str, later: Iterator[str]) -> tuple[str, Any]:
    """A block is a name, "# key: value" lines and the values. A container's members follow it."""
    name, _, block = block.partition("\n")
    keys = dict(re.findall(r"(?m)^# (\w+): (.*?)\r?$", block))
    body = re.sub(r"(?m)^# \w+: .*\n", "", block)
    kind = keys["type"].removeprefix("global ")
    value: Any = None
    if kind in ("scalar struct", "cell"):
        count = int(keys.get("length") or int(keys["rows"]) * int(keys["columns"]))
        members = [_octave_variable(next(later), later) for _ in range(count)]
        value = dict(members)
        if kind == "cell" and all(isinstance(member, str) for _, member in members):
            value = np.array([member for _, member in members], dtype=object)
    elif kind.endswith("string"):
        texts = body.splitlines()[: int(keys.get("elements", 0))]
        value = texts[0] if len(texts) == 1 else np.array(texts, dtype=object)
    elif re.fullmatch(r"(sparse )?(bool |float |u?int\d+ )?matrix", kind):
        numbers = np.fromstring(body.replace("NA", "NaN"), sep=" ")
        if "ndims" in keys:
            sizes, numbers = np.split(numbers, [int(keys["ndims"])])
            return name.strip(), numbers.reshape(sizes.astype(int), order="F")
        shape = int(keys["rows"]), int(keys["columns"])
        if "nnz" in keys:
            rows, columns, values = numbers.reshape(int(keys["nnz"]), 3).T
            value = sparse.coo_array(
                (values, (rows.astype(int) - 1, columns.astype(int) - 1)), shape
            )
        else:
            value = numbers.reshape(shape)
    return name.strip(), value


def _load_apart(content: bytes) -> Variables:
    """One wrong byte can crash SciPy's reader outright, so it runs in a process of its own."""
    try:
        _check_unpacked_size(content)
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=content,
            capture_output=True,
            check=True,
            timeout=MAX_SECONDS,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
        )
    except (struct.error, zlib.error, subprocess.SubprocessError) as error:
        raise DataError(DAMAGED) from error
    return pickle.loads(child.stdout)


def _check_unpacked_size(content: bytes) -> None:
    tag = struct.Struct("<II" if content[126:HEADER_BYTES] == b"IM" else ">II")
    end, total = HEADER_BYTES, 0
    while end < len(content):
        kind, size = tag.unpack_from(content, end)
        start, end = end + tag.size, end + tag.size + size
        if kind == COMPRESSED:
            stream, packed = zlib.decompressobj(), content[start:end]
            for piece in range(0, len(packed), PIECE_BYTES):
                total += len(stream.decompress(packed[piece : piece + PIECE_BYTES]))
                check_unpacked(total)


def _load_from_standard_input() -> None:
    from scipy.io import loadmat

    if sys.platform == "linux":  # a damaged shape can ask for any amount of memory
        import resource

        with suppress(ValueError):  # already capped lower
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    variables = loadmat(io.BytesIO(sys.stdin.buffer.read()), simplify_cells=True)
    for _, value in _flattened(variables):
        if sparse.issparse(value):
            value.check_format(full_check=True)
    pickle.dump(variables, sys.stdout.buffer)


if __name__ == "__main__":
    _load_from_standard_input()
