"""Transition tables of automata, all of them or a random sample, and where they send strings.

A stack of tables is indexed [state, symbol, table].
"""

from collections import Counter
from collections.abc import Sequence
from math import perm

import numpy as np

from ratkern._base.arrays import Array, Floats, Ints
from ratkern._base.jit import compiled

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def _splitmix(state: Array, counter: Array) -> Array:
    """Output number `counter` of SplitMix64 (Steele, Lea and Flood 2014) started at `state`."""
    z = state + (counter + np.uint64(1)) * _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(z ^ (z >> np.uint64(31)))


def sampled_tables(states: int, symbols: int, count: int, seed: int) -> Array:
    """Uniformly random tables.

    A saved model holds only the seed, so this arithmetic is part of the file format and must never
    change. NumPy's generators make no such promise.
    """
    level = _splitmix(np.array([seed], np.uint64), np.array([states], np.uint64))
    streams = _splitmix(level, np.arange(count, dtype=np.uint64))
    entries = np.arange(states * symbols, dtype=np.uint64).reshape(states, symbols, 1)
    return np.asarray(_splitmix(streams, entries) % np.uint64(states), np.uint16)


def all_tables(states: int, symbols: int) -> Array:
    numbers = np.arange(states ** (states * symbols))
    places = states ** np.arange(states * symbols).reshape(states, symbols, 1)
    return np.asarray(numbers // places % states, np.uint16)


@compiled
def end_states(tables: Array, codes: Ints, starts: Ints, lengths: Ints) -> Array:
    """The state in which each table leaves each sequence, from state 0."""
    ends = np.zeros((len(starts), tables.shape[2]), np.uint16)
    for row in range(len(starts)):
        for position in range(starts[row], starts[row] + lengths[row]):
            code = codes[position]
            for table in range(tables.shape[2]):
                ends[row, table] = tables[ends[row, table], code, table]
    return ends


@compiled
def agreement(left: Array, right: Array) -> Floats:
    """For each pair of rows, the share of columns in which they are equal."""
    shares = np.empty((len(left), len(right)))
    for i in range(len(left)):
        for j in range(len(right)):
            same = np.int32(0)
            for table in range(left.shape[1]):
                same = np.int32(same + (left[i, table] == right[j, table]))
            shares[i, j] = same / left.shape[1]
    return shares


def count_merging_tables(
    x: Sequence[object], y: Sequence[object], states: int, symbols: int, budget: int
) -> int | None:
    """How many tables send x and y to the same state; None if that takes over `budget` branches.

    The table is filled in only where the strings read it. States that nothing has reached yet are
    interchangeable, so one branch stands for them all.
    """
    if tuple(x) == tuple(y):
        return int(states ** (states * symbols))
    both = (*x, *y)
    merging: Counter[tuple[int, int]] = Counter()
    branches: list[tuple[int, int, int, int, dict[tuple[int, object], int]]] = [(0, 0, 0, 1, {})]
    while branches:
        position, state, end_of_x, seen, table = branches.pop()
        while True:
            if position == len(x):
                end_of_x, state = state, 0
            if position == len(both) or (state, both[position]) not in table:
                break
            position, state = position + 1, table[state, both[position]]
        if position == len(both):
            merging[len(table), seen] += state == end_of_x
            continue
        targets = range(min(seen + 1, states))
        if (budget := budget - len(targets) * (1 + len(table) // 16)) < 0:
            return None
        entry = state, both[position]
        branches += [
            (position + 1, target, end_of_x, max(seen, target + 1), table | {entry: target})
            for target in targets
        ]
    return sum(
        count * perm(states - 1, seen - 1) * states ** (states * symbols - filled)
        for (filled, seen), count in merging.items()
    )
