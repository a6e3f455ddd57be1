"""String kernels, by listing every pattern or pair of windows."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import comb

import numpy as np


def dot(a, b):
    return sum(count * b[pattern] for pattern, count in a.items())


def distance(u, v):
    return sum(a != b for a, b in zip(u, v, strict=True))


def as_dna(x):
    """Folded case, with None for a letter outside the alphabet."""
    return [c if c in "ACGT" else None for c in x.upper().replace("U", "T")]


def reverse_complement(x):
    return [{"A": "T", "C": "G", "G": "C", "T": "A"}.get(c) for c in reversed(x)]


def windows(x, n):
    found = (tuple(x[i : i + n]) for i in range(len(x) - n + 1))
    return [window for window in found if None not in window]


def ngram(x, y, n, min_n=None, boundaries=False, power=1):
    def counts(item):
        item = [0, *item, 1] if boundaries else item
        found = Counter(w for k in range(min_n or n, n + 1) for w in windows(item, k))
        return Counter(
            {w: c ** (1 / len(w) if power == "1/n" else power) for w, c in found.items()}
        )

    return dot(counts(x), counts(y))


def occurrences(x, lengths):
    for k in lengths:
        for places in combinations(range(len(x)), k):
            if all(x[i] is not None for i in places):
                yield tuple(x[i] for i in places), places


def gappy(x, y, n, decay, min_n=None, decay_per="span"):
    def counts(item):
        found = Counter()
        for u, places in occurrences(item, range(min_n or n, n + 1)):
            span = places[-1] - places[0] + 1
            found[u] += decay ** (span if decay_per == "span" else span - len(u))
        return found

    return dot(counts(x), counts(y))


def subsequence(x, y, max_length=None, decay=1, distinct=True):
    def counts(item):
        found = Counter(u for u, _ in occurrences(item, range((max_length or len(item)) + 1)))
        return Counter({u: (1 if distinct else c) * decay ** len(u) for u, c in found.items()})

    return dot(counts(x), counts(y))


def long_subsequence(x, y, distinct=True):
    """The same count by the textbook recurrences, in integers of any size."""
    above = [1] * (len(y) + 1)
    before_last = {}
    for a in x:
        row, gained = [1], 0
        for j, b in enumerate(y):
            if a == b and distinct:
                gained = above[j] - (before_last[a][j] if a in before_last else 0)
            elif a == b:
                gained += above[j]
            row.append(above[j + 1] + gained)
        before_last[a], above = above, row
    return above[-1]


def long_gappy(x, y, n, decay, min_n=None):
    """`gappy` for longer strings. `ending[i, j]` weighs the patterns that end at i and at j."""

    def decays(length):
        skipped = np.arange(length)[:, None] - np.arange(length) - 1
        return np.where(skipped >= 0, decay ** np.abs(skipped), 0)

    same = decay**2 * (np.array([*x], str)[:, None] == np.array([*y], str))
    ending, total = same, 0
    for length in range(1, n + 1):
        total += ending.sum() * (length >= (min_n or n))
        ending = same * (decays(len(x)) @ ending @ decays(len(y)).T)
    return total


def long_distinct(x, y, max_length, decay):
    """`subsequence` for longer strings over few letters."""

    def holds(item, pattern):
        rest = iter(item)
        return all(symbol in rest for symbol in pattern)

    patterns = (u for k in range(max_length + 1) for u in product(set(x), repeat=k))
    return sum(decay ** (2 * len(u)) for u in patterns if holds(x, u) and holds(y, u))


def weighted_degree(x, y, degree):
    return sum(
        degree - k + 1
        for k in range(1, degree + 1)
        for i in range(min(len(x), len(y)) - k + 1)
        if list(x[i : i + k]) == list(y[i : i + k]) and None not in list(x[i : i + k])
    )


@cache
def neighbours(window, mismatches, alphabet):
    return [z for z in product(alphabet, repeat=len(window)) if distance(window, z) <= mismatches]


def mismatch(x, y, k, mismatches, alphabet):
    def counts(item):
        whole = [w for w in windows(item, k) if {*w} <= {*alphabet}]
        return Counter(z for w in whole for z in neighbours(w, mismatches, tuple(alphabet)))

    return dot(counts(x), counts(y))


@cache
def estimated_weight(window, k, m, letters=4):
    def g(d):
        return Fraction(1, letters**window) * sum(
            (-1) ** j * (letters - 1) ** (t - j) * comb(d, j) * comb(window - d, t - j)
            for t in range(k + 1)
            for j in range(t + 1)
        )

    spread = [g(d) if all(g(e) > 0 for e in range(d + 1)) else 0 for d in range(window + 1)]
    v, w = [0] * window, [1] * m + [0] * (window - m)
    words = product(range(letters), repeat=window)
    return float(sum(spread[distance(u, v)] * spread[distance(u, w)] for u in words))


def gapped_kmer(x, y, window, k, mismatches=None, weights="counts"):
    farthest = window - k if mismatches is None else mismatches
    distances = Counter(distance(u, v) for u in windows(x, window) for v in windows(y, window))
    return sum(
        pairs * (comb(window - m, k) if weights == "counts" else estimated_weight(window, k, m))
        for m, pairs in distances.items()
        if m <= farthest
    )
