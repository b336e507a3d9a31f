"""What a step's text asserts, in a form that can be held against its runs."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

from svmviz.errors import UserError
from svmviz.lessons.facts import Runs, check_reference, look_up

RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": partial(math.isclose, rel_tol=1e-3, abs_tol=1e-9),  # the trainer stops a hair short
    ">=": operator.ge,
    ">": operator.gt,
}
_NUMBER, _FACT = r"-?\d+(?:\.\d+)?", r"[a-z]\w*\.\w+"
_CLAIM = re.compile(rf"({_FACT}) *([<>]=?|=) *(?:({_NUMBER})|(?:({_NUMBER}) *\* *)?({_FACT}))")


@dataclass(frozen=True)
class Claim:
    """A fact against a number, another fact, or a multiple of one."""

    text: str
    fact: str
    relation: str
    factor: float
    other: str | None

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _CLAIM.fullmatch(text.strip())
        if not match:
            raise UserError(f"The claim {text!r} is not like 'after.norm > 2 * before.norm'.")
        fact, relation, constant, factor, other = match.groups()
        for reference in filter(None, (fact, other)):
            check_reference(reference)
        return cls(text, fact, relation, float(constant or factor or 1), other)

    def holds(self, runs: Runs) -> bool:
        bound = self.factor * (look_up(self.other, runs) if self.other else 1)
        return bool(RELATIONS[self.relation](look_up(self.fact, runs), bound))
