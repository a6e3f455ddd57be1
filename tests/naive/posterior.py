"""Posteriors of an acyclic automaton, by listing its paths."""

from collections import Counter


def paths(arcs, final, state=0):
    """Each path as (its arcs, its weight)."""
    if state in final:
        yield (), final[state]
    for arc in arcs:
        if arc[0] == state:
            for rest, weight in paths(arcs, final, arc[1]):
                yield (arc, *rest), arc[3] * weight


def distribution(weighted_paths, power=1.0):
    """The probability of each string, with path weights raised to `power`."""
    total = sum(weight**power for _, weight in weighted_paths)
    strings = Counter()
    for path, weight in weighted_paths:
        strings[tuple(arc[2] for arc in path if arc[2] is not None)] += weight**power / total
    return dict(strings)


def pruned(weighted_paths, threshold):
    """The paths that use only likely arcs and those of the best path."""
    total = sum(weight for _, weight in weighted_paths)
    best = max(weighted_paths, key=lambda pair: pair[1])[0]

    def kept(arc):
        through = sum(weight for path, weight in weighted_paths if arc in path)
        return arc in best or through / total >= threshold

    return [(path, weight) for path, weight in weighted_paths if all(map(kept, path))]
