"""Classes of symbols, such as digits or vowels, found from the places where symbols occur."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from ratkern._base.arrays import Floats, Ints

_POSITIONS = 12


@dataclass(frozen=True)
class Hierarchy:
    """`levels[k]` gives each letter's class when there are k classes.

    The data tell about `natural` classes apart.
    """

    levels: dict[int, Ints]
    natural: int

    def grouping(self, size: int) -> Ints:
        return self.levels[min(self.levels, key=lambda k: abs(k - size))]

    def groupings(self, most: int) -> list[Ints]:
        """Those near the natural one that join any letters, the likeliest first."""
        k, letters = self.natural, len(self.grouping(1))
        sizes = [k, k + 1, 2 * k, k - 1, k + 2, k // 2, k + 3, 3 * k, k + 5, k // 4]
        found = [size for size in dict.fromkeys(sizes) if size in self.levels and size < letters]
        return [self.levels[size] for size in found[:most]]


def symbol_classes(codes: Ints, lengths: Ints, letters: int, *, distant: bool = False) -> Hierarchy:
    """Join the two classes whose neighbours and positions are most alike, again and again.

    The strings lie end to end in `codes`. Letters that never occur share a class. With
    `distant`, all the letters that come earlier in a string are compared too.

    >>> words = [[first, second] for first in (0, 1, 2) for second in (3, 4)] * 5
    >>> found = symbol_classes(np.ravel(words), np.full(30, 2), 5)
    >>> found.grouping(found.natural).tolist()
    [0, 0, 0, 1, 1]
    """
    counts = _contexts(codes, lengths, letters, distant)
    groups, is_absent = np.arange(letters), counts[0].sum(axis=1) == 0
    groups[is_absent] = is_absent.argmax()
    priors = [_prior(each) for each in counts]

    def evidence(rows: list[Floats]) -> Floats:
        return np.asarray(sum(map(_log_likelihood, rows, priors)))

    def gains_with(group: int) -> Floats:
        gains = evidence([each + each[group] for each in counts]) - alone - alone[group]
        return np.where(is_open & (np.arange(letters) != group), gains, -np.inf)

    alone, is_open = evidence(counts), ~is_absent
    gains = np.array([gains_with(group) for group in range(letters)])
    gains[is_absent] = -np.inf
    levels, natural = {}, 0
    while True:
        level = np.unique(groups, return_inverse=True)[1]
        levels[int(level.max()) + 1] = level
        kept, lost = sorted(divmod(int(gains.argmax()), letters))
        if gains[kept, lost] < 0:
            natural = natural or min(levels)
        if gains[kept, lost] == -np.inf:
            return Hierarchy(levels, natural)
        groups[groups == lost], is_open[lost] = kept, False
        for each in counts:
            each[kept] += each[lost]
        alone[kept] = evidence([each[kept : kept + 1] for each in counts])[0]
        gains[kept] = gains[:, kept] = gains_with(kept)
        gains[lost] = gains[:, lost] = -np.inf


def _contexts(codes: Ints, lengths: Ints, letters: int, distant: bool) -> list[Floats]:
    """For each letter, the counts of its left neighbours, its right ones and its positions."""
    positions = np.arange(len(codes)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    left = np.where(positions == 0, letters, np.roll(codes, 1))
    right = np.where(positions == np.repeat(lengths, lengths) - 1, letters, np.roll(codes, -1))
    tables = []
    for context in (left, right, np.minimum(positions, _POSITIONS)):
        width = int(context.max(initial=0)) + 1
        table = np.bincount(codes * width + context, minlength=letters * width)
        tables.append(table.reshape(letters, width).astype(float))
    if distant:
        owners = np.repeat(np.arange(len(lengths)), lengths)
        firsts = np.full((len(lengths), letters), len(codes))
        np.minimum.at(firsts, (owners, codes), positions)
        tables.append(np.zeros((letters, letters)))
        np.add.at(tables[-1], codes, 1.0 * (firsts[owners] < positions[:, None]))
    return [table[:, table.any(axis=0)] for table in tables]


def _prior(counts: Floats) -> Floats:
    """Half an observation for each context, shared out as in the whole sample."""
    # A context that never occurs must still have a prior, or its term is infinity less infinity.
    totals = np.maximum(counts.sum(axis=0), 1e-12)
    return np.asarray(0.5 * len(totals) * totals / max(totals.sum(), 1))


def _log_likelihood(counts: Floats, prior: Floats) -> Floats:
    """Of each row, under a Dirichlet-multinomial."""
    if not len(prior):
        return np.zeros(len(counts))
    whole = gammaln(prior.sum() + counts.sum(axis=1)) - gammaln(prior.sum())
    return np.asarray((gammaln(prior + counts) - gammaln(prior)).sum(axis=1) - whole)
