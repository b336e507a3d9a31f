"""How much data is accepted."""

from svmviz.data.dataset import DataError

MEGABYTE = 2**20
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE  # once decompressed, and once held as a table
MAX_CELLS = MAX_UNPACKED_BYTES // 8
MAX_LINE_BYTES = 4 * MEGABYTE
MAX_VOCABULARY_BYTES = 5 * MEGABYTE
MAX_ROWS = 100_000
MAX_LINES = 11 * MAX_ROWS  # blank ones included: a spreadsheet may export its million empty rows
MAX_FEATURES = 100_000
MAX_COLUMNS = MAX_FEATURES + 100  # room for the label, ids and notes
MAX_CLASSES = 100


def check_file(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise DataError(
            f"The file exceeds the limit of {MAX_FILE_BYTES // MEGABYTE} MB. "
            "Keep fewer rows or columns."
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise DataError(
            f"Unpacked, the data exceeds the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB. "
            "Keep fewer rows or columns."
        )


def check_features(count: int) -> None:
    if count > MAX_FEATURES:
        raise DataError(
            f"There are {count:,} features; the limit is {MAX_FEATURES:,}. Keep fewer columns."
        )


def check_shape(rows: int, columns: int, non_zeros: int | None = None) -> None:
    """Refuse a table before it is built: a dense one by its cells, a sparse one by `non_zeros`."""
    if rows > MAX_ROWS:
        raise DataError(f"There are more rows than the limit of {MAX_ROWS:,}. Keep a sample.")
    if columns > MAX_COLUMNS:
        check_features(columns - 1)
    check_unpacked(8 * rows * columns if non_zeros is None else 12 * non_zeros)
