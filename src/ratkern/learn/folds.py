"""Seeded folds for cross-validation."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedKFold

from ratkern._base.arrays import Ints
from ratkern._base.errors import RatkernError


def stratified_folds(classes: Ints, count: int) -> list[tuple[Ints, Ints]]:
    """Pairs of training and test members, with each class spread evenly over the folds."""
    largest = np.bincount(classes).max()
    if not 2 <= count <= largest:
        raise RatkernError(
            f"cannot make {count} folds: it takes at least 2, and at most as many as "
            f"the largest class has items ({largest:,})"
        )
    # A class with fewer items than there are folds is merely absent from some of them.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return list(StratifiedKFold(count, shuffle=True, random_state=0).split(classes, classes))
