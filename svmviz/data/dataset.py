"""Labelled rows, wherever they came from."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from svmviz.errors import UserError


class DataError(UserError):
    """Data that cannot be used."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    X: NDArray[Any]  # (rows, features) float64, or (rows,) strings for the string kernel
    y: NDArray[Any]  # (rows,) the source's own labels
    feature_names: list[str]
    label_name: str = "class"
    row_numbers: NDArray[Any] | None = None  # each row's place in its source, from 1, if not 1, 2…
    shared_unit: bool = False  # the features share a unit, so the axes get equal scales
    X_validation: NDArray[Any] | None = None  # the source's own held-out rows
    y_validation: NDArray[Any] | None = None

    @property
    def is_text(self) -> bool:
        return self.X.ndim == 1
