"""Scores and self-values under a kernel on windows: of items, huge items and sliding windows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from ratkern._base.arrays import Floats
from ratkern.compute.costs import Seconds
from ratkern.compute.data.sequences import Sequences, encode
from ratkern.compute.simd.vectors import counts_bits_in_one_step
from ratkern.compute.windows.long import ByTable, Piece
from ratkern.compute.windows.sliding import (
    plane_count,
    searched_weights,
    stretch_self_values,
    stretch_sums,
)
from ratkern.compute.windows.table import table_scores, window_numbers, window_weights
from ratkern.kernels.base import Kernel
from ratkern.kernels.counting.window_routes import LARGEST_TABLE, WindowKernel
from ratkern.kernels.items import Items
from ratkern.kernels.patterns import Windows

_SYMBOLS_AT_ONCE = 250_000
_WINDOWS_AT_ONCE = 2048


def _rule_of(kernel: Kernel) -> WindowKernel:
    assert kernel.weighted_windows is not None
    return kernel.weighted_windows


def _pieces(rule: WindowKernel, item: Sequence[str]) -> Iterator[tuple[Items, int]]:
    """Pieces that share no window, and where the item's middle window is from each one's start."""
    windows = Windows(item, rule.window, 1)
    for number, piece in enumerate(windows.blocks(_SYMBOLS_AT_ONCE)):
        yield piece.whole, len(windows) // 2 - number * _SYMBOLS_AT_ONCE


def _by_size(
    items: Items, usual: Callable[[Items], Floats], huge: Callable[[Sequence[str]], Floats | float]
) -> Floats:
    """Huge items are never encoded whole, so that the memory they need does not grow with them."""
    members = np.flatnonzero(items.sizes > 2 * _SYMBOLS_AT_ONCE).tolist()
    if not members:
        return usual(items)
    raw = list(items.raw)
    found = [huge(cast("Sequence[str]", raw[member])) for member in members]
    for member in members:
        raw[member] = ""
    values = usual(Items(raw))
    values[members] = found
    return values


def self_values(rule: WindowKernel, items: Items) -> Floats:
    def usual(items: Items) -> Floats:
        return rule.diagonal(rule.strands_of(items))

    if not rule.alphabet or rule.table_size > LARGEST_TABLE or items.has_automata:
        return usual(items)
    method = ByTable(rule.window, len(rule.alphabet.letters), rule.weights)

    def encoded(item: Sequence[str]) -> Iterator[Piece]:
        for piece, middle in _pieces(rule, item):
            strands = rule.strands_of(piece)
            yield strands, rule.emphasis_in(strands[0], middle)

    return _by_size(items, usual, lambda item: method.own(encoded(item)))


def _emphasis_within(rule: WindowKernel, width: int) -> Floats | None:
    emphasis = rule.emphasis_in(encode(["A" * width])) if rule.emphasis else None
    return None if emphasis is None else emphasis[: width - rule.window + 1]


def _cell_seconds(rule: WindowKernel, strand: Sequences) -> float:
    planes = plane_count(len(strand.symbols), rule.window)
    return Seconds.sliding_plane * planes * (1 if counts_bits_in_one_step() else 2)


def sliding_self_values(rule: WindowKernel, windows: Windows) -> Floats:
    strands, width = rule.strands_of(windows.whole), windows.width
    # Sliding passes every position, however few of them start a window.
    excess = width * (_cell_seconds(rule, strands[0]) * windows.step - Seconds.sliced_symbol)
    if excess < 0 or excess < min(rule.own_seconds(strands[0], width)[1]):
        emphasis = _emphasis_within(rule, width)
        values = stretch_self_values(strands, rule.window, rule.weights, width, emphasis)
        return values[:: windows.step]
    blocks = windows.blocks(_SYMBOLS_AT_ONCE / width)
    return np.concatenate([self_values(rule, each.items()) for each in blocks])


def _sums(rule: WindowKernel, weights: Floats, windows: Windows) -> Floats:
    emphasis = _emphasis_within(rule, windows.width)
    return stretch_sums(weights, windows.width - rule.window + 1, emphasis)[:: windows.step]


class WindowTable:
    """`weights[j, w]` is what the window with number w adds to output j."""

    def __init__(self, kernel: Kernel, support: Items, coefficients: Floats) -> None:
        self._kernel, self._support, self._coefficients = kernel, support, coefficients
        self._rule = _rule_of(kernel)
        self.weights = self._rule.table(support, coefficients)

    def _scores(self, items: Items, middle: int | None = None) -> Floats:
        rule, forward = self._rule, self._rule.forward(items)
        return table_scores(self.weights, forward, rule.window, rule.emphasis_in(forward, middle))

    def _of_huge(self, item: Sequence[str]) -> Floats:
        return np.asarray(sum(self._scores(*piece)[0] for piece in _pieces(self._rule, item)))

    def __call__(self, items: Items) -> Floats:
        if items.has_automata:
            return self._kernel.gram(items, self._support, None) @ self._coefficients
        return _by_size(items, self._scores, self._of_huge)

    def sliding(self, windows: Windows) -> Floats:
        forward, window = self._rule.forward(windows.whole), self._rule.window
        numbers = window_numbers(forward.codes, window, len(forward.symbols))[:-window]
        return _sums(self._rule, window_weights(self.weights, numbers), windows)


@dataclass(frozen=True)
class WindowSearch:
    """Slides without a table: each of the kernel's windows meets those of the support vectors."""

    kernel: Kernel
    support: Items
    coefficients: Floats

    def sliding(self, windows: Windows) -> Floats:
        rule, support = _rule_of(self.kernel), self.support
        each = Windows(windows.sequence, rule.window, 1)
        # Encoded together, they have the same codes even without a fixed alphabet.
        *_, last = strands = rule.strands_of(support + windows.whole)
        batch = next(each.blocks(_WINDOWS_AT_ONCE)).items()
        pairs = len(batch) * len(support)
        cells = len(strands) * len(batch) * support.sizes.sum()
        as_items = self.kernel.best_route(batch + support, pairs).seconds(pairs)
        if rule.emphasis or as_items < cells * _cell_seconds(rule, last):
            blocks = (block.items() for block in each.blocks(_WINDOWS_AT_ONCE))
            weights = np.vstack(
                [self.kernel.gram(b, support, 1) @ self.coefficients for b in blocks]
            )
            alone = _emphasis_within(rule, rule.window)
            return _sums(rule, weights if alone is None else weights / alone, windows)
        start = last.starts[-1]
        known = [
            Sequences(s.codes[:start], s.starts[:-1], s.lengths[:-1], s.symbols) for s in strands
        ]
        sequence = strands[0].codes[start:-1]
        weights = searched_weights(sequence, known, self.coefficients, rule.window, rule.weights)
        return _sums(rule, weights, windows)
