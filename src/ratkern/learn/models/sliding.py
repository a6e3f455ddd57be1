"""A model's scores for every window of a long sequence, where its kernel's sums can slide."""

import weakref
from typing import Any

import numpy as np

from ratkern._base.arrays import Bools, Floats
from ratkern.compute.data.wide import Wide
from ratkern.kernels.base import Kernel
from ratkern.kernels.counting.window_tables import WindowSearch, sliding_self_values
from ratkern.kernels.items import Items
from ratkern.kernels.patterns import Windows
from ratkern.kernels.terms import PrimalScorer, terms_of


def slides(kernel: Kernel, width: int) -> bool:
    def can(part: Kernel) -> bool:
        if windows := part.weighted_windows:
            return windows.window <= width
        return bool(part.patterns and part.patterns.slides(width))

    return all(can(term.kernel) and not term.views for term in terms_of(kernel))


def sliding_scorer(kernel: Kernel, support: Items, coefficients: Floats) -> PrimalScorer:
    """Tables that can slide, where the terms' own do not all pay."""

    def table(part: Kernel, own: Floats) -> Any:
        if part.weighted_windows and not part.weight_table_pays(support, own.shape[1]):
            return WindowSearch(part, support, own)
        return part.weight_table(support, own)

    terms = terms_of(kernel)
    return PrimalScorer(
        terms, [table(t.kernel, t.coefficients(support, coefficients)) for t in terms]
    )


class _SelfValues(dict[Any, Wide]):
    """Takes the place of `Items.diagonals`, and works out each kernel's when it is asked for."""

    def __init__(self, windows: Windows, items: Items) -> None:
        # The items hold this, and a cycle would keep its arrays until the next collection.
        self._windows, self._items = windows, weakref.proxy(items)

    def __contains__(self, kernel: object) -> bool:
        return True

    def __missing__(self, kernel: Kernel) -> Wide:
        values: Floats | float = 0.0
        if kernel.weighted_windows:
            values = sliding_self_values(kernel.weighted_windows, self._windows)
        elif kernel.patterns:
            values = kernel.patterns.sliding_diagonal(self._windows)
        for term in kernel.summands():
            scale = term.scale(self._items)
            values = values + term.factor * (self[term.kernel] * scale * scale).floats()
        self[kernel] = Wide(np.asarray(values))
        return self[kernel]


def sliding_scores(kernel: Kernel, scorer: PrimalScorer, windows: Windows) -> tuple[Floats, Bools]:
    """The scores, and which windows have no features."""
    # A term's scale needs nothing of the items but their values with themselves.
    blanks = Items([""] * len(windows))
    blanks.diagonals = _SelfValues(windows, blanks)
    scores = scorer.total((table.sliding(windows) for table in scorer.tables), blanks)
    featureless = np.asarray(~scores.any(axis=1))
    if featureless.any():
        featureless &= kernel.wide_diagonal(blanks).mantissa == 0
    return scores, featureless
