"""The four weight systems. Every weight is a float; Boolean ones are 0 and 1."""

import math
from dataclasses import dataclass

import numpy as np

from ratkern._base.arrays import Floats
from ratkern._base.errors import RatkernError
from ratkern._base.jit import compiled

BOOLEAN, REAL, LOG, TROPICAL = range(4)

# Ten loops of 0.1 add up to just under one; that sum diverges too.
NEARLY_ONE = 1e-12


@dataclass(frozen=True)
class Semiring:
    """A semiring as Python sees it. Compiled loops take its `code`."""

    name: str
    code: int
    zero: float
    one: float
    allowed: str

    def times(self, left: Floats | float, right: Floats | float) -> Floats:
        operation = np.add if self.code >= LOG else np.multiply
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(operation(left, right), dtype=np.float64)

    def holds(self, weights: Floats) -> bool:
        """Whether all of these are weights. Zero must annihilate, which rules out -inf."""
        if self.code == BOOLEAN:
            return bool(((weights == 0) | (weights == 1)).all())
        return bool((np.isfinite(weights) if self.code == REAL else weights > -math.inf).all())


SEMIRINGS = {
    "boolean": Semiring("boolean", BOOLEAN, 0.0, 1.0, "0 or 1"),
    "real": Semiring("real", REAL, 0.0, 1.0, "a finite number"),
    "log": Semiring("log", LOG, math.inf, 0.0, "a number above -inf"),
    "tropical": Semiring("tropical", TROPICAL, math.inf, 0.0, "a number above -inf"),
}


def semiring_named(name: str) -> Semiring:
    if not isinstance(name, str) or name not in SEMIRINGS:
        raise RatkernError(f"semiring must be boolean, real, log or tropical, not {name!r}")
    return SEMIRINGS[name]


@compiled
def zero(code: int) -> float:
    return math.inf if code >= LOG else 0.0


@compiled
def one(code: int) -> float:
    return 0.0 if code >= LOG else 1.0


@compiled
def plus(code: int, left: float, right: float) -> float:
    if code == REAL:
        return left + right
    low, high = min(left, right), max(left, right)
    if code == BOOLEAN:
        return high
    if code == TROPICAL or high == math.inf:
        return low
    return low - math.log1p(math.exp(low - high))


@compiled
def times(code: int, left: float, right: float) -> float:
    return left + right if code >= LOG else left * right


@compiled
def star(code: int, weight: float) -> float:
    """one + w + w·w + ..., or NaN where that sum diverges."""
    if code == REAL:
        return 1 / (1 - weight) if abs(weight) < 1 - NEARLY_ONE else math.nan
    if code == LOG:
        return math.log(-math.expm1(-weight)) if weight > NEARLY_ONE else math.nan
    if code == TROPICAL:
        return 0.0 if weight >= 0 else math.nan
    return 1.0
