"""Kernels on weighted sets of strings, by summing over the strings."""

from collections import Counter

from naive.strings import dot, windows


def strings_of(arcs, initial, final):
    """The weight of each string in an acyclic automaton; an arc is (p, q, symbol, weight)."""
    found = Counter()

    def visit(state, string, weight):
        found[string] += weight * final.get(state, 0)
        for source, target, symbol, factor in arcs:
            if source == state:
                visit(target, string + (symbol or ""), weight * factor)

    for state, weight in initial.items():
        visit(state, "", weight)
    return {string: weight for string, weight in found.items() if weight}


def expectation(kernel, a, b):
    return sum(p * q * kernel(x, y) for x, p in a.items() for y, q in b.items())


def moments(a, n, order):
    found = Counter()
    for string, weight in a.items():
        for ngram, count in Counter(windows(string, n)).items():
            found[ngram] += weight * count**order
    return found


def moment(a, b, n, order):
    return dot(moments(a, n, order), moments(b, n, order))


def variance(a, b, n):
    def variances(each):
        mean = moments(each, n, 1)
        return Counter({z: second - mean[z] ** 2 for z, second in moments(each, n, 2).items()})

    return dot(variances(a), variances(b))
