"""A kernel's sums over every stretch of one long sequence, each from the stretch before it.

A stretch holds `reach` of the kernel's windows. Two windows lie together in a run of stretches, so
each pair is compared once, and noted where that run begins and where it ends. A window is held as
planes: a word for each binary digit of its letters, with one bit for each of 16 letters.
"""

from collections.abc import Sequence

import numpy as np

from ratkern._base.arrays import Array, Floats, Ints
from ratkern._base.jit import borrowing, compiled, inlined
from ratkern.compute.data.sequences import Sequences
from ratkern.compute.simd.vectors import (
    INTEGER_LANES,
    Lanes,
    aligned_zeros,
    any_lane,
    bit_count,
    lane_bits,
    load,
    onward,
    splat,
    store,
)
from ratkern.compute.windows.index import letter_bits

_LETTERS_PER_WORD = 16
_OFFSETS_PER_WORD = 64
# Added to the distance of a window that holds a letter outside the alphabet.
_BROKEN = 256


def plane_count(letters: int, window: int) -> int:
    return letter_bits(letters) * -(-window // _LETTERS_PER_WORD)


@compiled
def _planes(codes: Ints, window: int, bits: int, rows: int) -> Array:
    """Plane q of the window at position p is at [q, p]. The last plane marks broken windows."""
    words, size = -(-window // _LETTERS_PER_WORD), rows * INTEGER_LANES
    planes = aligned_zeros(words * bits + 1, size, np.int16)
    count, digits = max(0, len(codes) - window + 1), np.empty(len(codes), np.int16)
    for bit in range(bits + 1):
        for p in range(len(codes)):
            digits[p] = codes[p] >> bit & 1 if bit < bits else _BROKEN * (codes[p] < 0)
        for letter in range(window):
            word, place = divmod(letter, _LETTERS_PER_WORD)
            plane = planes[word * bits + bit if bit < bits else -1]
            later, factor = digits[letter:], np.int16(1 << place if bit < bits else 1)
            for p in range(count):
                plane[p] |= later[p] * factor
    planes[-1, count:] = _BROKEN
    return planes  # type: ignore[no-any-return]


@borrowing
def _distances(x: Array, y: Array, row: int, rows: int, words: int, bits: int) -> Lanes:
    total = splat(np.int16(0))
    for word in range(words):
        differing = splat(np.int16(0))
        for plane in range(word * bits, (word + 1) * bits):
            differing = differing | load(x, row + plane * rows) ^ load(y, row + plane * rows)
        total = total + bit_count(differing)
    return total


@borrowing
def _lowest_bit(word: np.uint64) -> tuple[int, np.uint64]:
    """Its place, and the word without it."""
    below = word - np.uint64(1)
    return np.intp(bit_count(below & ~word)), word & below  # type: ignore[return-value]


@borrowing
def _add_row(
    x: Array, y: Array, row: int, rows: int, words: int, bits: int, first: int, last: int,
    weights: Floats, spilled: Array, changes: Array, backward: Floats | None, out: Floats,
) -> None:  # fmt: skip
    """One row of windows meets those from `first` up to `last` places on."""
    offsets, broken, reach = np.uint64(0), row + words * bits * rows, len(changes) - len(out)
    # Close pairs are rare, and a branch on them could not be predicted.
    for offset in range(last - 1, first - 1, -1):
        is_close = _distances(x, onward(y, offset), row, rows, words, bits) < len(weights)
        offsets = offsets + offsets + np.uint64(any_lane(is_close))
    while offsets:
        offset, offsets = _lowest_bit(offsets)
        offset += first
        later, times = onward(y, offset), 2 if offset else 1
        distances = _distances(x, later, row, rows, words, bits)
        distances = distances + (load(x, broken) | load(later, broken))
        store(spilled, 0, distances)
        lanes = lane_bits(distances < len(weights))
        while lanes:
            lane, lanes = _lowest_bit(lanes)
            at, distance = row * INTEGER_LANES + lane, np.uintp(spilled[np.uintp(lane)])
            if backward is None:
                changes[np.uintp(at + offset), distance] += times
                changes[np.uintp(at + reach), distance] -= times
            else:
                weight, earlier = times * weights[distance], backward[offset:]
                holders = out[at + offset :]
                for place in range(min(len(earlier), len(holders))):
                    holders[place] += weight * backward[place] * earlier[place]


@compiled
def _add_pairs(
    x: Array, y: Array, bits: int, weights: Floats, changes: Array, backward: Floats | None,
    out: Floats,
) -> None:  # fmt: skip
    """`changes[e, m]`: how many more pairs at distance m the stretch has that ends on window e.

    With an emphasis, which `backward` holds reversed, each pair goes into `out` for each stretch.
    """
    words, rows = (len(x) - 1) // bits, x.shape[1] // INTEGER_LANES
    xs, ys, spilled = x.reshape(-1), y.reshape(-1), np.empty(INTEGER_LANES, np.int16)
    for row in range(-(-len(out) // INTEGER_LANES)):
        most = min(len(changes) - len(out), len(out) - row * INTEGER_LANES)
        for first in range(0, most, _OFFSETS_PER_WORD):
            last = min(first + _OFFSETS_PER_WORD, most)
            # Constant arguments give DNA a shorter loop of its own.
            if words == 1 and bits == 2:
                _add_row(
                    xs, ys, row, rows, 1, 2, first, last, weights, spilled, changes, backward, out
                )
            else:
                _add_row(
                    xs, ys, row, rows, words, bits, first, last, weights, spilled, changes,
                    backward, out,
                )  # fmt: skip


@compiled
def _add_running_sums(changes: Array, weights: Floats, out: Floats) -> None:
    """Pairs are counted in whole numbers, so that no rounding builds up along the sequence."""
    for level, weight in enumerate(weights):
        pairs = 0
        for end in range(len(out)):
            pairs += changes[end, level]
            out[end] += weight * pairs


def stretch_self_values(
    strands: list[Sequences],
    window: int,
    weights: Sequence[float],
    width: int,
    emphasis: Floats | None = None,
) -> Floats:
    """Each stretch of `width` letters of one sequence, against its own strands.

    `emphasis` weighs the windows by their place in a stretch.
    """
    reach, count = width - window + 1, int(strands[0].lengths[0]) - window + 1
    bits, rows = letter_bits(len(strands[0].symbols)), (count + reach) // INTEGER_LANES + 2
    sides = [_planes(strand.codes[:-1], window, bits, rows) for strand in strands]
    for other in sides[1:]:
        other[:, :count] = other[:, count - 1 :: -1].copy()
    out, by_distance = np.zeros(count), np.array(weights, np.float64)
    backward = None if emphasis is None else emphasis[::-1].copy()
    changes = np.zeros((count + reach, len(weights)), np.int32)
    for side in sides:
        _add_pairs(sides[0], side, bits, by_distance, changes, backward, out)
    _add_running_sums(changes, by_distance, out)
    return out[reach - 1 :]


@compiled
def _running_sums(values: Floats, reach: int) -> Floats:
    """The two totals add the same numbers in the same order, so zeros between them cancel."""
    sums = np.empty((len(values) - reach + 1, values.shape[1]))
    for column in range(values.shape[1]):
        ahead = behind = 0.0
        for row in range(reach - 1):
            ahead += values[row, column]
        for row in range(len(sums)):
            ahead += values[np.uint64(row + reach - 1), column]
            sums[row, column] = ahead - behind
            behind += values[row, column]
    return sums


def stretch_sums(values: Floats, reach: int, emphasis: Floats | None = None) -> Floats:
    """The sums of `reach` neighbouring rows. Rows of zeros sum to exactly 0."""
    sums = _running_sums(np.ascontiguousarray(values), reach)
    if emphasis is not None and len(raised := np.flatnonzero(emphasis != 1)):
        first, last = raised[0], raised[-1] + 1
        for own, column in zip(sums.T, values[first:].T, strict=True):
            own += np.correlate(column, emphasis[first:last] - 1)[: len(sums)]
    return sums


@inlined
def _add_neighbours(
    x: Array, row: int, rows: int, y: Array, words: int, bits: int, weights: Floats,
    factors: Floats, owners: Ints, spilled: Array, out: Floats,
) -> None:  # fmt: skip
    for other in range(len(y)):
        distances = load(x, row + words * bits * rows)
        for word in range(words):
            differing = splat(np.int16(0))
            for plane in range(word * bits, (word + 1) * bits):
                differing = differing | load(x, row + plane * rows) ^ y[other, plane]
            distances = distances + bit_count(differing)
        if any_lane(distances < len(weights)):
            store(spilled, 0, distances)
            for lane in range(INTEGER_LANES):
                if spilled[lane] < len(weights):
                    for output in range(out.shape[1]):
                        value = weights[spilled[lane]] * factors[owners[other], output]
                        out[row * INTEGER_LANES + lane, output] += value


@compiled
def _search(
    x: Array, y: Array, bits: int, weights: Floats, factors: Floats, owners: Ints
) -> Floats:
    words, rows = (len(x) - 1) // bits, x.shape[1] // INTEGER_LANES
    out, spilled = np.zeros((x.shape[1], factors.shape[1])), np.empty(INTEGER_LANES, np.int16)
    xs = x.reshape(-1)
    for row in range(rows):
        # Constant arguments give proteins a shorter loop of their own.
        if words == 1 and bits == 5:
            _add_neighbours(xs, row, rows, y, 1, 5, weights, factors, owners, spilled, out)
        else:
            _add_neighbours(xs, row, rows, y, words, bits, weights, factors, owners, spilled, out)
    return out


def searched_weights(
    sequence: Ints, strands: list[Sequences], factors: Floats, window: int, weights: Sequence[float]
) -> Floats:
    """The weight of each window of a sequence, by comparing it with all those of the strands."""
    bits, count = letter_bits(len(strands[0].symbols)), len(sequence) - window + 1
    x = _planes(sequence, window, bits, count // INTEGER_LANES + 1)
    codes = np.concatenate([strand.codes for strand in strands])
    y = _planes(codes, window, bits, len(codes) // INTEGER_LANES + 1)
    whole = np.flatnonzero(y[-1] == 0)
    owners = np.tile(strands[0].owners(), len(strands))[whole]
    y, by_distance = np.ascontiguousarray(y[:, whole].T), np.array(weights, np.float64)
    return _search(x, y, bits, by_distance, np.ascontiguousarray(factors), owners)[:count]
