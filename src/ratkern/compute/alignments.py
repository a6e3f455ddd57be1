"""Lane loops over the local alignments of two sequences: their total weight, or the best one.

With s the weight of the two symbols, o that of opening a gap and e that of extending it,

    M[i, j] = s * (1 + M[i-1, j-1] + X[i-1, j-1] + Y[i-1, j-1])
    X[i, j] = o * M[i-1, j] + e * X[i-1, j]
    Y[i, j] = o * (M[i, j-1] + X[i, j-1]) + e * Y[i, j-1]

and the result is 1 plus every M. For the best alignment, read + as min and * as +.
"""

import math

import numpy as np

from ratkern._base.arrays import Array, Floats, Ints
from ratkern._base.jit import compiled, inlined
from ratkern.compute.lane_rings import (
    CHEAPEST,
    PLAIN,
    WIDE,
    get,
    in_short_calls,
    one,
    plus,
    put,
    rows_per_cell,
    times,
    zero,
)
from ratkern.compute.lanes import LaneLoop
from ratkern.compute.profiles import Table, Tables, filled_block, held_block, new_profile, packed
from ratkern.compute.vectors import FLOAT_LANES, aligned_zeros, load, splat, store


def total_loop(weights: Table, opening: float, extending: float) -> LaneLoop:
    parameters = packed([weights], 0.0), float(opening), float(extending)
    return LaneLoop(
        in_short_calls(_total, 2), parameters, wide_loop=in_short_calls(_wide_total, 20)
    )


def cheapest_loop(costs: Table, opening: float, extending: float) -> LaneLoop:
    parameters = packed([costs], math.inf), float(opening), float(extending)
    return LaneLoop(in_short_calls(_cheapest, 2), parameters)


@inlined
def _sweep(
    ring: int, x: Array, starts: Ints, lengths: Ints, y: Floats,
    tables: Tables, opening: float, extending: float,
) -> tuple[Floats, Floats]:  # fmt: skip
    values, steps = np.empty((len(starts), FLOAT_LANES)), np.empty((len(starts), FLOAT_LANES))
    profile, span, held, scratch = new_profile(tables, y)
    # The first len(y) cells keep X, a column each. The rest keep 1 + M + X + Y, a diagonal each,
    # which saves carrying that from column to column in registers that AVX2 lacks.
    longest = 0
    for length in lengths:
        longest = max(longest, length)
    cells = aligned_zeros((2 * len(y) + longest) * rows_per_cell(ring), FLOAT_LANES, np.float64)
    opened, extended = splat(opening), splat(extending)
    for row in range(len(starts)):
        for cell in range(2 * len(y) + lengths[row]):
            put(ring, cells, cell, zero(ring) if cell < len(y) else one(ring))
        total, end = one(ring), starts[row] + lengths[row]
        for i in range(starts[row], end):
            block = held_block(x, i, span, held)
            if not block:
                block = filled_block(tables, x, i, y, profile, span, held, scratch)
            across, diagonal = zero(ring), len(y) + end - i
            for j in range(len(y)):
                aligned = times(ring, get(ring, cells, diagonal + j), load(profile, block + j))
                down = get(ring, cells, j)
                total = plus(ring, total, aligned)
                either = plus(ring, aligned, down)
                down = plus(ring, times(ring, down, extended), times(ring, aligned, opened))
                put(ring, cells, j, down)
                put(ring, cells, diagonal + j, plus(ring, plus(ring, either, one(ring)), across))
                across = plus(ring, times(ring, across, extended), times(ring, either, opened))
        store(values, row, total[0])
        store(steps, row, total[1])
    return values, steps


@compiled
def _total(
    x: Array, starts: Ints, lengths: Ints, y: Floats, tables: Tables, o: float, e: float
) -> Floats:
    return _sweep(PLAIN, x, starts, lengths, y, tables, o, e)[0]


@compiled
def _cheapest(
    x: Array, starts: Ints, lengths: Ints, y: Floats, tables: Tables, o: float, e: float
) -> Floats:
    return _sweep(CHEAPEST, x, starts, lengths, y, tables, o, e)[0]


@compiled
def _wide_total(
    x: Array, starts: Ints, lengths: Ints, y: Floats, tables: Tables, o: float, e: float
) -> tuple[Floats, Floats]:
    return _sweep(WIDE, x, starts, lengths, y, tables, o, e)
