"""Each symbol's share of a kernel value, by listing every pair of matching occurrences.

An occurrence is (pattern, the positions of its symbols, weight).
"""

from collections import defaultdict
from itertools import combinations

COMPLEMENT = str.maketrans("ACGT", "TGCA")


def ngrams(x, shortest, longest):
    for n in range(shortest, longest + 1):
        for start in range(len(x) - n + 1):
            yield tuple(x[start : start + n]), range(start, start + n), 1


def gappy(x, shortest, longest, decay):
    for n in range(shortest, longest + 1):
        for places in combinations(range(len(x)), n):
            yield tuple(x[i] for i in places), places, decay ** (places[-1] - places[0] + 1)


def gapped(x, window, k):
    for start in range(len(x) - window + 1):
        for kept in combinations(range(window), k):
            places = [start + offset for offset in kept]
            yield (kept, *(x[i] for i in places)), places, 1


def positional(x, degree):
    for pattern, places, _ in ngrams(x, 1, degree):
        yield (places[0], pattern), places, (degree - len(pattern) + 1) ** 0.5


def shares(occurrences, x, support, coefficients, both_strands=False):
    weights = defaultdict(float)
    for item, coefficient in zip(support, coefficients, strict=True):
        for strand in [item, item[::-1].translate(COMPLEMENT)] if both_strands else [item]:
            for pattern, _, weight in occurrences(strand):
                weights[pattern] += coefficient * weight
    totals = [0.0] * len(x)
    for pattern, places, weight in occurrences(x):
        for place in places:
            totals[place] += weight * weights[pattern] / len(places)
    return totals
