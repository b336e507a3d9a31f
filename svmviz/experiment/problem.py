"""Rows ready to train on and to draw."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmviz.analysis.advice import usual_sigma
from svmviz.data.scaling import Scaler
from svmviz.data.split import rows_by_class
from svmviz.model.settings import Settings

Array = NDArray[Any]

MAX_DRAWN = 1000
PLACE_SEED = 0


@dataclass(frozen=True, eq=False)
class Problem:
    key: str  # equal keys mean equal rows
    view_key: str  # changes with the data set, but not with edits: the zoom lasts that long
    X: Array  # in the user's units
    y: Array  # indices into `classes`
    is_train: Array
    ids: Array  # as `Edits` knows the points
    row_numbers: Array  # as the user's file knows them
    edited: Array
    classes: list[str]
    feature_names: list[str]
    label_name: str
    source_features: int  # how many there are to choose from
    shared_unit: bool
    scaler: Scaler
    held_out: str  # what the rows outside training are called
    validation: tuple[Array, Array] | None  # the source's own rows to tune on
    total_rows: int  # more than len(y) once thinned

    @cached_property
    def Z(self) -> Array:
        """The rows as the model sees them."""
        return self.scaler.apply(self.X)

    @property
    def is_text(self) -> bool:
        return self.X.ndim == 1

    @property
    def is_plane(self) -> bool:
        return self.X.shape[1:] == (2,)

    @cached_property
    def train_rows(self) -> int:
        return int(self.is_train.sum())

    @property
    def training(self) -> tuple[Array, Array]:
        """The training rows, unscaled, and their classes."""
        return self.X[self.is_train], self.y[self.is_train]

    @cached_property
    def hint(self) -> str | None:
        """What to do about having nothing to separate, or None if there is something."""
        present = np.unique(self.y[self.is_train])
        if len(present) == 0:
            return "The canvas is empty. Choose Add, pick a class and click to place points."
        if len(present) == 1:
            return f"Every training point is {self.classes[present[0]]}. Add a second class."
        return None

    def require_two_classes(self) -> None:
        if self.hint:
            raise ValueError("This needs points of two classes. Draw some in the Lab.")

    @cached_property
    def usual_sigma(self) -> float:
        return usual_sigma(self.thinned.Z)

    @cached_property
    def drawn(self) -> Array:
        """The rows that a plot shows: all of them, or a sample of a large set."""
        return self._sample(np.arange(len(self.y)), MAX_DRAWN)

    @cached_property
    def thinned(self) -> "Problem":
        """The drawn rows alone."""
        return self if len(self.drawn) == len(self.y) else self._only(self.drawn)

    def preview(self, train_rows: int) -> tuple["Problem", Array]:
        """The drawn rows, and which of them, at most `train_rows`, a quick fit should use."""
        thinned = self.thinned
        return thinned, thinned._sample(np.flatnonzero(thinned.is_train), train_rows)

    def suited(self, settings: Settings, for_numbers: str = "gaussian") -> Settings:
        """`settings` with a kernel that can read these rows."""
        if self.is_text == (settings.kernel == "string"):
            return settings
        return replace(settings, kernel="string" if self.is_text else for_numbers)

    def __getstate__(self) -> dict[str, Any]:
        """A copy sent to a worker process leaves behind what can be worked out again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _sample(self, rows: Array, count: int) -> Array:
        """About `count` of `rows`, with every class and every edited point among them."""
        if len(rows) <= count:
            return rows
        # A row's luck follows its id, so that an edit does not reshuffle the sample.
        luck = np.random.default_rng(PLACE_SEED).random(np.abs(self.ids).max() + 1)[self.ids[rows]]
        luck[self.edited[rows]] = -1
        for members in rows_by_class(self.y[rows]):
            luck[members[np.argmin(luck[members] - self.is_train[rows][members])]] = -2
        return rows[np.sort(np.argpartition(luck, count)[:count])]

    def _only(self, rows: Array) -> "Problem":
        columns = ("X", "y", "is_train", "ids", "row_numbers", "edited")
        kept = {name: getattr(self, name)[rows] for name in columns}
        return replace(self, key=f"{self.key} thinned", validation=None, **kept)
