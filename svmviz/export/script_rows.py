"""A script's data: the rows that it holds or reads, and the lines that make arrays of them."""

import hashlib
import json

from svmviz.experiment.problem import Problem
from svmviz.export.code import wrapped
from svmviz.export.predictions import ENCODING, FILE_NAME, data_columns, data_rows, is_packed
from svmviz.export.transformers import counts_as_sparse, has_gaps, numeric_columns

MOST_BYTES_HELD = 50_000  # of data in the script itself
READ_ROWS = """\
path = Path(__file__).with_name("{name}")
if not path.exists():
    sys.exit("Export {name} from the same experiment, and put it beside this script.")
csv.field_size_limit(2**31 - 1)
# The export puts an apostrophe before text that a spreadsheet would run as a formula.
with path.open(encoding="{encoding}", errors="replace", newline="") as file:
    ROWS = [row[{start}:{end}] for row in csv.reader(file)][1:]
ROWS = [[re.sub(r"(^|[;\\t\\r\\n])'", r"\\1", cell) for cell in row] for row in ROWS]
checksum = hashlib.sha256("".join(map(json.dumps, ROWS)).encode()).hexdigest()
if checksum != "{checksum}":
    sys.exit("{name} has other rows or another split than this model. Export it again.")"""
AS_NUMBER = {
    "date": '(np.datetime64({0}) - np.datetime64("1970")) / np.timedelta64(1, "D")  # days',
    "time": '(-1 if "-" in {0} else 1) * sum(\n'
    '        abs(float(part)) / 60**i for i, part in enumerate({0}.split(":"))\n'
    "    )  # hours",
}


def holds_data(problem: Problem) -> bool:
    """Otherwise the script reads the exported predictions."""
    if problem.is_text:
        return sum(map(len, problem.X)) <= MOST_BYTES_HELD
    return not is_packed(problem) and 8 * problem.X.shape[0] * problem.X.shape[1] <= MOST_BYTES_HELD


def rows_code(problem: Problem) -> str:
    """The code that defines ROWS."""
    if not holds_data(problem):
        checksum = hashlib.sha256()
        for row in data_rows(problem):
            checksum.update(json.dumps(row).encode())
        start = 1 + len(problem.id_columns)
        end = start + len(data_columns(problem))
        return READ_ROWS.format(
            name=FILE_NAME, encoding=ENCODING, start=start, end=end, checksum=checksum.hexdigest()
        )
    numeric = set() if problem.is_text else set(numeric_columns(problem)) - set(_moments(problem))
    lines = ["ROWS = ["]
    for row in data_rows(problem):
        cells = (cell if at in numeric and cell else repr(cell) for at, cell in enumerate(row))
        lines.append(f"    [{', '.join(cells)}],")
    return "\n".join([*lines, "]"])


def reading(problem: Problem) -> list[str]:
    """From `rows` to X, any y, train and any weights."""
    split, read_label = -1 if problem.weights is None else -2, problem.task_entry.label_code
    label = split - 1 if read_label else split
    lines = [*_moments_as_numbers(problem), *_features(problem, label)]
    if read_label:
        lines.append(f"y = np.array([{read_label.format(cell=f'row[{label}]')} for row in rows])")
    lines.append(f'train = np.array([row[{split}] == "train" for row in rows])')
    if problem.weights is not None:
        lines.append("weights = np.array([row[-1] for row in rows], dtype=float)[train]")
    return lines


def _moments(problem: Problem) -> dict[int, str]:
    return {at: kind for at, kind in enumerate(problem.recipe.moments) if kind}


def _moments_as_numbers(problem: Problem) -> list[str]:
    lines = [
        f"    row[{at}] = row[{at}] and {AS_NUMBER[kind].format(f'row[{at}]')}"
        for at, kind in _moments(problem).items()
    ]
    return ["rows = [list(row) for row in rows]", "for row in rows:", *lines] if lines else []


def _features(problem: Problem, end: int) -> list[str]:
    """From the cells before `end` to X."""
    cells = f"[row[:{end}] for row in rows]"
    if problem.is_text:
        return ["X = np.array([row[0] for row in rows], dtype=object)"]
    if is_packed(problem):
        return [
            "# A row's features are written as number:value, counting from 1.",
            'cells = [(i, *x.split(":")) for i, row in enumerate(rows) for x in row[0].split()]',
            "i, j, values = np.array(cells, dtype=float).reshape(-1, 3).T",
            "places = i.astype(np.int32), j.astype(np.int32) - 1",
            "X = csr_array((np.nan_to_num(values), places), shape=(len(rows), len(FEATURES)))",
        ]
    if counts_as_sparse(problem):
        return [f"X = csr_array([[float(cell or 0) for cell in row[:{end}]] for row in rows])"]
    mixed = f"X = np.array({cells}, dtype=object)"
    if not (numeric := numeric_columns(problem)):
        return [mixed]
    if problem.recipe.categorical:
        return [
            mixed,
            wrapped(f"numeric = {numeric}"),
            "numbers = X[:, numeric]",
            'X[:, numeric] = np.where(numbers == "", np.nan, numbers).astype(float)',
        ]
    if has_gaps(problem):
        return [mixed, 'X = np.where(X == "", np.nan, X).astype(float)']
    return [f"X = np.array({cells}, dtype=float)"]
