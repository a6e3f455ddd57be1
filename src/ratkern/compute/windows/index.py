"""Finds the pairs of windows with few mismatches through an index, without trying every pair.

Cut a window into blocks. Two windows with at most d mismatches agree on all but d of the blocks,
so each choice of all but d blocks is a key under which they may meet. A pair is counted only under
its first such key: the one where every block that is passed over has a mismatch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np

from ratkern._base.arrays import Array, Floats, Ints
from ratkern._base.jit import compiled, inlined
from ratkern.compute.data.sequences import Sequences
from ratkern.compute.data.wide import Wide
from ratkern.compute.simd.vectors import bit_count

WORD_BITS = 64


def letter_bits(letters: int) -> int:
    return max(1, (letters - 1).bit_length())


@dataclass(frozen=True)
class Blocking:
    """A window of `window` letters in `blocks` nearly equal blocks."""

    window: int
    mismatches: int
    blocks: int

    @property
    def keys(self) -> int:
        return comb(self.blocks, self.mismatches)

    def meetings(self, match_rate: float) -> float:
        """Under how many keys two windows are expected to meet, if letters match at this rate."""
        short, long_blocks = divmod(self.window, self.blocks)
        kept = self.blocks - self.mismatches
        return sum(
            comb(long_blocks, long)
            * comb(self.blocks - long_blocks, kept - long)
            * match_rate ** (kept * short + long)
            for long in range(kept + 1)
        )

    def masks(self, bits: int) -> tuple[Array, Array]:
        """Each key's (bits, blocks checked, blocks passed over), and the fields of `_differing`."""
        edges = [bits * (self.window * block // self.blocks) for block in range(self.blocks + 1)]
        tops = [1 << (edge - 1) for edge in edges[1:]]
        keys = []
        for kept in combinations(range(self.blocks), self.blocks - self.mismatches):
            checked = sum(tops[: kept[-1] + 1])
            key = sum(2 * tops[block] - (1 << edges[block]) for block in kept)
            keys.append((key, checked, checked & ~key))
        whole = (1 << edges[-1]) - 1
        letter_tops = sum(1 << (bits * (letter + 1) - 1) for letter in range(self.window))
        fields = [whole - letter_tops, letter_tops, whole - sum(tops), sum(tops)]
        return np.array(keys, np.uint64), np.array(fields, np.uint64)


@compiled
def _pack(
    codes: tuple[Ints, ...], strands: int, starts: Ints, lengths: Ints, window: int, bits: int
) -> tuple[Array, Ints]:
    """Each sequence's whole windows on all the strands, one word each, and where they begin."""
    words = np.empty(strands * lengths.sum() + 1, np.uint64)
    bounds = np.zeros(len(starts) + 1, np.int64)
    size, leading = 0, np.uint64(bits * (window - 1))
    for item in range(len(starts)):
        for strand in range(strands):
            word, run = np.uint64(0), 0
            for code in codes[strand][starts[item] : starts[item] + lengths[item]]:
                word = word >> np.uint64(bits) | np.uint64(max(code, 0)) << leading
                run = run + 1 if code >= 0 else 0
                words[size] = word
                size += run >= window
        bounds[item + 1] = size
    return words[:size], bounds


def packed_windows(strands: list[Sequences], window: int) -> tuple[Array, Ints]:
    forward, codes = strands[0], (strands[0].codes, strands[-1].codes)
    bits = letter_bits(len(forward.symbols))
    return _pack(codes, len(strands), forward.starts, forward.lengths, window, bits)


@inlined
def _differing(difference: np.uint64, rests: np.uint64, tops: np.uint64) -> np.uint64:
    """The top bit of each field that is not zero."""
    return ((difference & rests) + rests | difference) & tops


@inlined
def bucket_of(word: np.uint64, shift: np.uint64) -> np.uint64:
    return word * np.uint64(0x9E3779B97F4A7C15) >> shift


@compiled
def _add_meetings(
    left: Array, row_bounds: Ints, right: Array, column_bounds: Ints,
    key: Array, fields: Array, weights: Floats, lower_only: bool, out: Floats,
) -> None:  # fmt: skip
    kept, checked, passed = key[0], key[1], key[2]
    letter_rests, letter_tops, block_rests, block_tops = fields[0], fields[1], fields[2], fields[3]
    size, bucket_bits = column_bounds[-1] - column_bounds[0], 1
    while 1 << bucket_bits < size and bucket_bits < bit_count(kept) + 2:
        bucket_bits += 1
    shift = np.uint64(WORD_BITS - bucket_bits)
    # Where each bucket begins and, so far, ends.
    spans = np.zeros((1 << bucket_bits, 2), np.uint32)
    for word in right[column_bounds[0] : column_bounds[-1]]:
        spans[bucket_of(word & kept, shift), 1] += 1
    begin = 0
    for bucket in range(len(spans)):
        held = spans[bucket, 1]
        spans[bucket, 0] = spans[bucket, 1] = begin
        begin += held
    words, holders = np.empty(size, np.uint64), np.empty(size, np.uint32)
    indexed = 0
    for row in range(len(row_bounds) - 1):
        # For a lower triangle, a column joins the index only when its own row comes up.
        while indexed < (row + 1 if lower_only else len(column_bounds) - 1):
            for word in right[column_bounds[indexed] : column_bounds[indexed + 1]]:
                home = bucket_of(word & kept, shift)
                end = spans[home, 1]
                words[end], holders[end], spans[home, 1] = word, indexed, end + 1
            indexed += 1
        sums = out[row]
        for word in left[row_bounds[row] : row_bounds[row + 1]]:
            home = bucket_of(word & kept, shift)
            for entry in range(spans[home, 0], spans[home, 1]):
                difference = word ^ words[entry]
                mismatches = bit_count(_differing(difference, letter_rests, letter_tops))
                is_first = _differing(difference, block_rests, block_tops) & checked == passed
                # A table lookup, because a branch here could not be predicted.
                sums[holders[entry]] += weights[mismatches, np.uint64(is_first)]


@compiled
def _add_own_meetings(
    left: Array, row_bounds: Ints, right: Array, column_bounds: Ints,
    key: Array, fields: Array, weights: Floats, out: Floats,
) -> None:  # fmt: skip
    for item in range(len(out)):
        rows, columns = row_bounds[item : item + 2], column_bounds[item : item + 2]
        _add_meetings(left, rows, right, columns, key, fields, weights, False, out[item : item + 1])


@dataclass(frozen=True)
class IndexPlan:
    """Each sequence of `strands[0]` against every strand. A pair at distance m adds weights[m]."""

    strands: list[Sequences]
    blocking: Blocking
    weights: Sequence[float]

    @cached_property
    def _index(self) -> tuple[Array, ...]:
        bits, window = letter_bits(len(self.strands[0].symbols)), self.blocking.window
        right = packed_windows(self.strands, window)
        left = right if len(self.strands) == 1 else packed_windows(self.strands[:1], window)
        weights = np.zeros((WORD_BITS + 1, 2))
        weights[: len(self.weights), 1] = self.weights
        return *left, *right, *self.blocking.masks(bits), weights

    def tile(self, rows: slice, columns: slice) -> Wide:
        left, row_bounds, right, column_bounds, keys, fields, weights = self._index
        row_bounds = row_bounds[rows.start : rows.stop + 1]
        sides = left, row_bounds, right, column_bounds[columns.start : columns.stop + 1]
        out = np.zeros((rows.stop - rows.start, columns.stop - columns.start))
        for key in keys:
            _add_meetings(*sides, key, fields, weights, rows == columns, out)
        return Wide(out)

    def diagonal(self) -> Wide:
        left, row_bounds, right, column_bounds, keys, fields, weights = self._index
        out = np.zeros((len(self.strands[0]), 1))
        for key in keys:
            _add_own_meetings(left, row_bounds, right, column_bounds, key, fields, weights, out)
        return Wide(out[:, 0])
