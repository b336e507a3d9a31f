"""Reading a large file with no options, against pandas given the right ones."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.report import Row, fastest
from svmviz.data.reader import read_table

ROWS = 100_000
DIALECTS = {
    "commas": {"sep": ",", "decimal": "."},
    "semicolons and decimal commas": {"sep": ";", "decimal": ","},
}


def measure() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 9)).round(5)).add_prefix("x")
    frame["class"] = rng.choice(["benign", "malignant"], ROWS)
    for dialect, options in DIALECTS.items():
        content = frame.to_csv(index=False, **options).encode()
        peer = partial(_read_with_pandas, content, options)
        np.testing.assert_allclose(read_table(content).X, peer().iloc[:, :9])
        yield Row(
            task=f"Read {ROWS:,} rows × 10 columns, {dialect}",
            peer="pandas.read_csv",
            ours=fastest(partial(read_table, content)),
            theirs=fastest(peer),
            target=0.5,
            note="pandas is told the separator and the decimal mark",
        )


def _read_with_pandas(content: bytes, options: dict[str, str]) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(content), **options)
