"""Rows ready to train on and to draw."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmviz.chance import stream
from svmviz.data.scaling import Scaler
from svmviz.data.split import rows_by_class
from svmviz.errors import UserError
from svmviz.model.kernels import with_sigma
from svmviz.model.settings import Settings
from svmviz.model.spec import AUTO

Array = NDArray[Any]

MAX_DRAWN = 1000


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
            raise UserError("This needs points of two classes. Draw some in the Lab.")

    def resolved(self, settings: Settings) -> Settings:
        """`settings` with an automatic σ replaced by the one that these rows call for."""
        if settings.sigma != AUTO:
            return settings
        if settings.kernel not in self._sigmas:
            self._sigmas[settings.kernel] = with_sigma(settings, self.Z[self.is_train]).width
        return replace(settings, sigma=self._sigmas[settings.kernel])

    def usual_sigma(self, settings: Settings) -> float:
        """The automatic σ for the kernel of `settings`, whatever σ they hold."""
        return self.resolved(replace(settings, sigma=AUTO)).width

    @cached_property
    def _sigmas(self) -> dict[str, float]:
        return {}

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
        # A row's priority follows its id, so that an edit does not reshuffle the sample.
        priority = stream("drawn rows").random(np.abs(self.ids).max() + 1)[self.ids[rows]]
        priority[self.edited[rows]] = -1
        for members in rows_by_class(self.y[rows]):
            priority[members[np.argmin(priority[members] - self.is_train[rows][members])]] = -2
        return rows[np.sort(np.argpartition(priority, count)[:count])]

    def _only(self, rows: Array) -> "Problem":
        columns = ("X", "y", "is_train", "ids", "row_numbers", "edited")
        kept = {name: getattr(self, name)[rows] for name in columns}
        return replace(self, key=f"{self.key} thinned", validation=None, **kept)
