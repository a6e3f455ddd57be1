"""Scores new items from a model's support items."""

import numpy as np

from ratkern._base.arrays import Bools, Floats
from ratkern._base.errors import warn
from ratkern.compute.tiles import in_threads
from ratkern.kernels.base import Kernel
from ratkern.kernels.items import Items

_ITEMS_PER_BLOCK = 2048


def warn_of_featureless(items: Items, featureless: Bools) -> None:
    if members := np.flatnonzero(featureless).tolist():
        named = ", ".join(map(items.describe, members[:3]))
        more = f" and {len(members) - 3:,} more" if len(members) > 3 else ""
        warn(
            f"no features in {named}{more}: too short for the kernel, or outside its alphabet; "
            "such an item scores the intercept alone"
        )


class Expansion:
    """x -> the sum of `coefficients[i] * K(support[i], x)`, by a weight table if there is one."""

    def __init__(self, kernel: Kernel, support: Items, coefficients: Floats) -> None:
        self._kernel, self._support, self._coefficients = kernel, support, coefficients
        self._table = kernel._collapsed(support, coefficients) if support else None

    def __call__(self, items: Items, n_jobs: int | None) -> Floats:
        if not items:
            return np.zeros((0, self._coefficients.shape[1]))
        blocks = np.split(
            np.arange(len(items)), range(_ITEMS_PER_BLOCK, len(items), _ITEMS_PER_BLOCK)
        )

        def score(block: Items) -> tuple[Floats, Bools]:
            if self._table:
                scores = self._table(block)
            else:
                scores = self._kernel._gram(block, self._support, n_jobs) @ self._coefficients
            # Only an item that scores nothing at all can be without features.
            featureless = np.asarray(~scores.any(axis=1))
            suspects = block.take(np.flatnonzero(featureless))
            featureless[featureless] = self._kernel._diagonal(suspects).mantissa == 0
            return scores, featureless

        # Without a table, the threads go to the tiles of each block instead.
        threads = n_jobs if self._table else 1
        if len(blocks) == 1:
            results = [score(items)]
        else:
            results = list(
                in_threads(lambda block: score(items.take(block)), blocks, threads, "Scoring")
            )
        scores, featureless = map(np.concatenate, zip(*results, strict=True))
        warn_of_featureless(items, featureless)
        return np.asarray(scores)
