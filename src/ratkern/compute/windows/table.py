"""The weight of every possible window, for kernels that compare windows by Hamming distance.

The table is the support windows' coefficients convolved with the kernel. Changing basis along each
letter, so that its first vector is the mean, turns that convolution into a product. It then costs
window * letters**window operations, however many support sequences there are.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import comb

import numpy as np

from ratkern._base.arrays import Array, Floats, Ints
from ratkern._base.jit import compiled
from ratkern.compute.data.sequences import Sequences
from ratkern.compute.windows.transform import change_basis, weigh

_WINDOWS_AT_ONCE = 2048


@cache
def krawtchouk(window: int, letters: int, degree: int, point: int) -> int:
    """The eigenvalue of "at distance `degree`" on interactions of `point` positions."""
    return sum(
        (-1) ** j
        * (letters - 1) ** (degree - j)
        * comb(point, j)
        * comb(window - point, degree - j)
        for j in range(degree + 1)
    )


def eigenvalues(window: int, letters: int, weights: Sequence[float]) -> Floats:
    """The kernel's eigenvalue on interactions of 0, 1, ... `window` positions."""
    return np.array(
        [
            sum(weight * krawtchouk(window, letters, m, t) for m, weight in enumerate(weights))
            for t in range(window + 1)
        ],
        np.float64,
    )


@compiled
def window_numbers(codes: Ints, window: int, letters: int) -> Ints:
    """The window starting at each position, read in base `letters`; -1 where it is not whole."""
    numbers = np.full(len(codes), -1, np.int64)
    leading = letters ** (window - 1)
    number, run = 0, 0
    for position in range(len(codes)):
        if codes[position] < 0:
            number, run = 0, 0
            continue
        number, run = number * letters + codes[position], run + 1
        if run >= window:
            numbers[position - window + 1] = number
            number -= codes[position - window + 1] * leading
    return numbers


@compiled
def window_weights(table: Floats, numbers: Ints) -> Floats:
    """A row for each number. Nothing here waits on a look-up, so many are under way at once."""
    out = np.empty((len(numbers), len(table)))
    for column, weights in enumerate(table):
        for row, number in enumerate(numbers):
            out[row, column] = weights[number]
    return out


def _convolve(transformed: Floats, window: int, letters: int, weights: Sequence[float]) -> Floats:
    weigh(transformed, window, letters, eigenvalues(window, letters, weights))
    change_basis(transformed, window, letters)
    return transformed


def convolved(
    counts: Floats, window: int, letters: int, weightings: Iterable[Sequence[float]]
) -> Iterator[Floats]:
    """For each weighting, every window's sum of `weights[m]` times the counts at distance m.

    `counts` is overwritten.
    """
    change_basis(counts, window, letters)
    return (_convolve(counts.copy(), window, letters, weights) for weights in weightings)


@compiled
def _scatter(
    table: Array, codes: Ints, starts: Ints, lengths: Ints, coefficients: Floats,
    emphasis: Floats | None, window: int, letters: int,
) -> None:  # fmt: skip
    for item, coefficient in enumerate(coefficients):
        end = starts[item] + lengths[item]
        for first in range(starts[item], end, _WINDOWS_AT_ONCE):
            piece = codes[first : min(first + _WINDOWS_AT_ONCE + window - 1, end)]
            for place, number in enumerate(window_numbers(piece, window, letters)):
                if number >= 0:
                    factor = 1.0 if emphasis is None else emphasis[first + place]
                    table[np.uint64(number)] += coefficient * factor


@compiled
def _gather(
    table: Floats, codes: Ints, starts: Ints, lengths: Ints,
    emphasis: Floats | None, window: int, letters: int,
) -> Floats:  # fmt: skip
    out = np.zeros((len(starts), len(table)))
    for item in range(len(starts)):
        end = starts[item] + lengths[item]
        for first in range(starts[item], end, _WINDOWS_AT_ONCE):
            piece = codes[first : min(first + _WINDOWS_AT_ONCE + window - 1, end)]
            numbers = window_numbers(piece, window, letters)
            for output in range(len(table)):
                total, row = 0.0, table[output]
                for place, number in enumerate(numbers):
                    total += row[number] * (1.0 if emphasis is None else emphasis[first + place])
                out[item, output] += total
    return out


def add_windows(
    counts: Array,
    strands: list[Sequences],
    coefficients: Floats,
    window: int,
    emphasis: Floats | None = None,
) -> None:
    """Add each sequence's coefficient to the count of each of its windows.

    `emphasis`, beside the first strand's codes, weighs the window that starts at each position.
    """
    each = [None, None] if emphasis is None else on_each_strand(emphasis, strands, window)
    for strand, own in zip(strands, each, strict=False):
        layout = strand.codes, strand.starts, strand.lengths
        factors = np.ascontiguousarray(coefficients, np.float64)
        _scatter(counts, *layout, factors, own, window, len(strand.symbols))


def window_counts(
    strands: list[Sequences], coefficients: Floats, window: int, emphasis: Floats | None = None
) -> Iterator[Floats]:
    """For each column of `coefficients`, their sum over the occurrences of every window."""
    for column in coefficients.T:
        counts = np.zeros(len(strands[0].symbols) ** window)
        add_windows(counts, strands, column, window, emphasis)
        yield counts


def on_each_strand(emphasis: Floats, strands: list[Sequences], window: int) -> list[Floats]:
    """Beside each strand's codes. A window weighs the same on both."""
    forward = strands[0]
    last = np.repeat(2 * forward.starts + forward.lengths - window, forward.lengths + 1)
    mirrored = emphasis.take(last - np.arange(len(emphasis)), mode="clip")
    return [emphasis, mirrored][: len(strands)]


def window_table(
    strands: list[Sequences],
    coefficients: Floats,
    window: int,
    weights: Sequence[float],
    emphasis: Floats | None = None,
) -> Floats:
    """One row for each column of `coefficients`. A last entry of 0 answers to window number -1."""
    letters = len(strands[0].symbols)
    table = np.zeros((coefficients.shape[1], letters**window + 1))
    for row, column in zip(table[:, :-1], coefficients.T, strict=True):
        add_windows(row, strands, column, window, emphasis)
        change_basis(row, window, letters)
        _convolve(row, window, letters, weights)
    return table


def table_scores(
    table: Floats, sequences: Sequences, window: int, emphasis: Floats | None = None
) -> Floats:
    layout = sequences.codes, sequences.starts, sequences.lengths
    return _gather(table, *layout, emphasis, window, len(sequences.symbols))
