"""Kernels that know about position, by listing every pair of places."""

from math import exp


def matches(x, y, k):
    """The places at which equal k-mers start."""
    xs, ys = ([tuple(item[i : i + k]) for i in range(len(item) - k + 1)] for item in (x, y))
    return [(i, j) for i, u in enumerate(xs) for j, v in enumerate(ys) if u == v and None not in u]


def nearness(i, j, width, overlap):
    return max(0, overlap - abs(i // width - j // width))


def binned_ngram(x, y, n, min_n=None, width=5, overlap=2):
    lengths = range(min_n or n, n + 1)
    return sum(nearness(i, j, width, overlap) for k in lengths for i, j in matches(x, y, k))


def shifted_degree(x, y, degree, shift):
    return sum(
        (degree - k + 1) * (1 if i == j else 1 / (2 * (abs(i - j) + 1)))
        for k in range(1, degree + 1)
        for i, j in matches(x, y, k)
        if abs(i - j) <= shift
    )


def substitution(x, y, matrix, gamma=0.5, width=1, overlap=1, parent="", differences=False):
    letters = sorted({a for a, _ in matrix})
    distance = {(a, b): sum((matrix[a, c] - matrix[b, c]) ** 2 for c in letters) for a, b in matrix}
    mean = sum(distance.values()) / len(distance)

    def similarity(a, b):
        if (a, b) in distance:
            return exp(-gamma * distance[a, b] / mean)
        return a not in letters and b not in letters

    def changed(item):
        places = [i for i, a in enumerate(item) if parent[i : i + 1] != a]
        old = [(i, parent[i], -1) for i in places if differences and i < len(parent)]
        return [(i, item[i], 1) for i in places] + old

    return bool(parent) + sum(
        nearness(i, j, width, overlap) * similarity(a, b) * u * v
        for i, a, u in changed(x)
        for j, b, v in changed(y)
    )
