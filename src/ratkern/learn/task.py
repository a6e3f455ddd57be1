"""What an estimator makes of its labels."""

from dataclasses import dataclass

from ratkern._base.arrays import Array, Ints
from ratkern.learn.solvers import Problem


@dataclass(frozen=True)
class Task:
    """A problem, with the strata that folds and samples spread evenly.

    With one label for each item, the strata are the classes. Regression has no `labels`.
    """

    problem: Problem
    strata: Ints
    labels: Array | None = None
    multilabel: bool = False
