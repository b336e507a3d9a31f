"""The part of a large K that descent needs: the rows that have violated their margin.

No other row ever gets a coefficient. The columns stand in the order of the batches, so that a step
reads its part of K where it lies.
"""

import numpy as np

from svmviz.model.computed import Computed
from svmviz.model.spaces import Coefficients, Rows

MOST_FEATURES = 30  # with more, K's symmetry saves more than leaving rows out does


class Violators(Coefficients):
    def __init__(self, space: Computed, order: np.ndarray) -> None:
        self.rows = self.size = space.rows
        self._space, self._place = space, order.argsort()
        self._shuffled = Computed(space.X[order], space.settings)
        self._K = np.empty((self.rows, self.rows))  # free until written
        self._kept = np.empty(0, int)  # the training row that each of its rows belongs to
        self._lacks = np.ones(self.rows, bool)

    @staticmethod
    def suit(space: Computed) -> bool:
        """At worst all rows violate, and then they must fit in memory."""
        is_narrow = space.has_quick_rows and space.X.shape[1] <= MOST_FEATURES
        return is_narrow and space.has_quick_products

    def scores(self, w: np.ndarray) -> np.ndarray:
        K = self._rows_for(w)
        return (w[self._kept].T @ K).T[self._place]

    def scores_at(self, rows: np.ndarray, w: np.ndarray) -> np.ndarray:
        """`rows` are a batch: they follow each other in the order, and may go round its end."""
        K, first = self._rows_for(w), self._place[rows[0]]
        coefficients, beyond = w[self._kept].T, first + len(rows) - self.rows
        scores = coefficients @ K[:, first : first + len(rows)]
        return (np.hstack([scores, coefficients @ K[:, :beyond]]) if beyond > 0 else scores).T

    def block(self, rows: np.ndarray, columns: Rows) -> np.ndarray:
        return self._space.block(rows, columns)

    def _rows_for(self, w: np.ndarray) -> np.ndarray:
        new = np.flatnonzero(self._lacks & ((w != 0) if w.ndim == 1 else w.any(axis=1)))
        if len(new):
            room = self._K[len(self._kept) :][: len(new)]
            self._shuffled.whole_rows(self._place[new], room)
            self._kept, self._lacks[new] = np.append(self._kept, new), False
        return self._K[: len(self._kept)]
