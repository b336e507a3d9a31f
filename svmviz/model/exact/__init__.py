"""The exact trainer: `solve` finds the certified optimum of a `Program`. Start with program.py.

The route depends on the data alone, and needs only NumPy. The clock can only stop it.
"""

from svmviz.model.exact.certificate import CERTIFIED, Solution, Start
from svmviz.model.exact.program import Program
from svmviz.model.exact.search import FirstGuess, NotSeparableError, multipliers, solve

__all__ = [
    "CERTIFIED",
    "FirstGuess",
    "NotSeparableError",
    "Program",
    "Solution",
    "Start",
    "multipliers",
    "solve",
]
