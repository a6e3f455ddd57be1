"""The n-gram, or spectrum, kernel."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import scipy

from ratkern._base.arrays import Ints
from ratkern.automata.machine import Transducer
from ratkern.compute.costs import Seconds
from ratkern.compute.counts.ctc import ctc_counts
from ratkern.compute.counts.doubling import doubling_plan
from ratkern.compute.counts.expected import expected_counts
from ratkern.compute.counts.occurrences import Sparse, ngrams, roots, sparse_rows
from ratkern.compute.counts.products import squared_norms
from ratkern.compute.counts.shared_prefixes import SharedPrefixPlan
from ratkern.compute.data.graphs import Graphs, Strand
from ratkern.compute.data.sequences import Sequences
from ratkern.compute.data.trie import END, START, Trie
from ratkern.compute.data.wide import Wide
from ratkern.compute.dynamic.suffixes import SuffixPlan
from ratkern.compute.windows.index import WORD_BITS, letter_bits
from ratkern.compute.windows.pattern_sums import Span
from ratkern.kernels.counting.base import CountingKernel
from ratkern.kernels.counting.definitions import Letters, ngram_counter
from ratkern.kernels.counting.window_routes import WindowKernel
from ratkern.kernels.features import FeatureCost, ctc_cost, lattice_cost, pattern_cost, space
from ratkern.kernels.items import Items
from ratkern.kernels.parameters import flag, number, whole
from ratkern.kernels.patterns import Windows, require_room_for_columns
from ratkern.kernels.planning.planner import Route

_LONGEST = 1_000_000
_LONGEST_WITH_POWER = 64
_LONGEST_IN_PIECES = 12
_SYMBOLS_AT_ONCE = 250_000
# As a power it makes every count 1, except a count of 0.
_ALMOST_ZERO = 1e-300


@dataclass
class NGram(CountingKernel):
    """K(x, y) is the sum over n-grams z of count(x, z) * count(y, z).

    For an automaton, a count is the expected one: the sum over its strings, each with its weight.

    Parameters
    ----------
    n, min_n
        The n-grams have exactly `n` symbols, or any number from `min_n` to `n`.
    alphabet
        `"dna"`, `"protein"` or the symbols. An n-gram with any other symbol counts for nothing.
        `"protein-groups"` takes similar residues, such as L, V, I and M, for one letter.
    both_strands
        Count an n-gram and its reverse complement as one: K(x, y) + K(x, revcomp(y)).
    boundaries
        Put a marker before and after each item, so that n-grams can tell its two ends.
    power
        Raise each count to this power; `"1/n"` takes the k-th root of the count of a k-gram,
        and 0 counts presence.

    Notes
    -----
    Cost: linear in the length. On an automaton it grows with the arcs and the n-grams that they
    spell.

    Good for: text, recognisers' lattices, and a first try at any data. It is also known as the
    spectrum kernel.

    References
    ----------
    Mohri's tutorial *Rational Kernels*, on counting transducers.

    Examples
    --------
    >>> from ratkern import NGram
    >>> NGram(n=2)(["abab"], ["baba"])
    array([[4.]])
    """

    n: int
    min_n: int | None = None
    _: KW_ONLY
    boundaries: bool = False
    power: float | str = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.power = "1/n" if self.power == "1/n" else number(self, "power", 0, 2)
        self.n = whole(self, "n", 1, _LONGEST if self.power == 1 else _LONGEST_WITH_POWER)
        self.min_n = None if self.min_n is None else whole(self, "min_n", 1, self.n)
        self.boundaries = flag(self, "boundaries")

    @property
    def _shortest(self) -> int:
        return self.min_n or self.n

    @property
    def pattern_lengths(self) -> tuple[int, int]:
        return self._shortest, self.n

    def framed(self, strand: Strand) -> Strand:
        return strand.framed(START, END) if self.boundaries else strand

    def occurrences(self, strand: Sequences, trie: Trie) -> list[Ints]:
        return ngrams(strand.codes, roots(strand), self._shortest, self.n, trie)

    def slides(self, width: int) -> bool:
        return self.n <= min(width, _LONGEST_WITH_POWER)

    def spans(self, windows: Windows, trie: Trie) -> list[Span]:
        forward, *others = (
            self._strand_spans(trie.adopt(strand), windows.width, trie)
            for strand in self.strands(windows.whole)
        )
        return forward + [span.mirrored(windows.width) for spans in others for span in spans]

    def _strand_spans(self, strand: Sequences, width: int, trie: Trie) -> list[Span]:
        spans, codes = [], strand.codes
        inside = opening = roots(strand)
        for length in range(1, self.n + 1):
            shorter, inside = inside, trie.extend(inside, codes[length - 1 :])
            found = [(inside, 0, width - length)]
            if self.boundaries:
                last = codes[length - 2 :] if length > 1 else np.full_like(codes, START)
                opening = trie.extend(opening, last)
                closing, place = trie.extend(shorter, np.full_like(codes, END)), width - length + 1
                found += [(opening, 0, 0), (closing, place, place)]
            power = 1 / length if self.power == "1/n" else float(self.power) or _ALMOST_ZERO
            spans += [Span(*each, power) for each in found if length >= self._shortest]
        return spans

    def _expected_counts(self, strand: Graphs, trie: Trie) -> Sparse:
        return expected_counts(strand, self._shortest, self.n, 0.0, trie)

    def graph_cost(self, strand: Graphs) -> FeatureCost:
        return lattice_cost(strand, self._shortest, self.n)

    def _counter(self, letters: Letters) -> Transducer | None:
        if self.power != 1:
            return None
        return ngram_counter(letters, self._shortest, self.n, boundaries=self.boundaries)

    def _goes_in_pieces(self, items: Items) -> bool:
        """Counting a huge item whole takes memory for each symbol, and not only for each n-gram."""
        is_huge = not items.has_automata and items.sizes.max(initial=0) > 2 * _SYMBOLS_AT_ONCE
        return bool(is_huge) and self.n <= _LONGEST_IN_PIECES

    def _counts_in_pieces(self, item: Any, trie: Trie) -> Sparse:
        """Neighbours share n - 1 symbols, whose patterns and inner markers are taken off again."""
        totals = np.zeros(0)
        for start in range(0, max(1, len(item) - self.n + 1), _SYMBOLS_AT_ONCE):
            piece = item[start : start + _SYMBOLS_AT_ONCE + self.n - 1]
            parts = Items([piece, piece[: self.n - 1]] if start else [piece])
            counts = super().count_matrix(parts, trie).tocoo()
            if trie.size > len(totals):
                require_room_for_columns(trie.size)
                totals = np.concatenate([totals, np.zeros(2 * trie.size - len(totals))])
            np.add.at(totals, counts.col, np.where(counts.row, -counts.data, counts.data))
        nodes = np.flatnonzero(totals)
        return sparse_rows(totals[nodes], nodes, np.array([0, len(nodes)]), trie)

    def _compute_diagonal(self, items: Items) -> Wide:
        if not self._goes_in_pieces(items):
            return super()._compute_diagonal(items)
        features = self.weighted_features(items)
        return Wide(squared_norms(features.matrix, features.weights))

    def _has_ctc(self, items: Items) -> bool:
        """Whether there are CTC posteriors to count on, so that their arcs are never built."""
        return bool(items.posteriors) and self.fixed_alphabet is None

    def routes(self, items: Items) -> list[Route]:
        if self._has_ctc(items):
            return self._with_features([], self.feature_cost(items))
        return super().routes(items)

    def feature_cost(self, items: Items) -> FeatureCost | None:
        if self._has_ctc(items):
            return ctc_cost(items.posteriors.values(), len(items), self._shortest, self.n)
        return super().feature_cost(items)

    def _counts_with_ctc(self, items: Items, trie: Trie) -> Sparse:
        clips = items.posteriors
        matrix = ctc_counts(clips.values(), self._shortest, self.n, self.boundaries, trie)
        if len(clips) == len(items):
            return matrix
        others = np.setdiff1d(np.arange(len(items)), list(clips))
        rest = super().count_matrix(items.take(others), trie)
        matrix.resize((len(clips), trie.size))
        return scipy.sparse.vstack([matrix, rest], format="csr")[np.argsort([*clips, *others])]

    def count_matrix(self, items: Items, trie: Trie) -> Sparse:
        if self._goes_in_pieces(items):
            rows = [self._counts_in_pieces(item, trie) for item in items.raw]
            for row in rows:
                row.resize((1, trie.size))
            matrix = scipy.sparse.vstack(rows, format="csr")
        elif self._has_ctc(items):
            matrix = self._counts_with_ctc(items, trie)
        else:
            matrix = super().count_matrix(items, trie)
        if self.power != 1:
            power = 1 / trie.depths(matrix.indices) if self.power == "1/n" else self.power
            # Signed automata can have negative expected counts.
            matrix.data = np.sign(matrix.data) * np.abs(matrix.data) ** power
        return matrix

    def string_cost(self, strand: Sequences) -> FeatureCost:
        longest = min(self.n, int(strand.lengths.max(initial=0)) + 2)
        # Past a few dozen symbols every length costs the same, so one term stands for them all.
        lengths = range(1, min(longest, _LONGEST_WITH_POWER) + 1)
        total = FeatureCost()
        for length in lengths:
            copies = 1 + longest - length if length == lengths[-1] else 1
            patterns = space(len(strand.symbols), length)
            cost = pattern_cost(len(strand), strand.mean_length, patterns, copies)
            is_counted = length >= min(self._shortest, lengths[-1])
            total += (
                cost if is_counted else FeatureCost(cost.seconds / 2, min(cost.entries, patterns))
            )
        return total

    def _graph_routes(self, items: Items, cost: FeatureCost | None) -> list[Route]:
        if not cost or self.power != 1 or self.both_strands or self.n > _LONGEST_WITH_POWER:
            return []
        gains = (np.arange(self.n + 1) >= self._shortest).astype(np.float64)
        shared = Route("shared prefixes", self._prefix_plan, cost.pair_seconds, cost.seconds / 4)
        return self._chain_routes(items, gains, 0.0) + [shared] * (self.n > 1)

    def _prefix_plan(self, items: Items) -> SharedPrefixPlan:
        trie = Trie()
        graphs = self.framed(trie.adopt(self._forward_graphs(items)))
        return SharedPrefixPlan(graphs, self._shortest, self.n, trie)

    def _direct_routes(self, strand: Sequences) -> list[Route]:
        if self.power != 1:
            return []

        def bind(items: Items) -> SuffixPlan:
            strands = [self.framed(strand) for strand in self.strands(items)]
            return SuffixPlan(strands, self._shortest, self.n)

        length = strand.mean_length
        setup = len(strand) * (Seconds.suffix_item + Seconds.suffix_state * length)
        routes = [Route("suffix automaton", bind, Seconds.suffix_symbol * length, setup)]
        if self._shortest == self.n <= WORD_BITS and not self.boundaries:
            routes += WindowKernel(self.n, [1.0], self.strands).routes(strand)
        if self._shortest == self.n and not self.boundaries:
            routes.append(self._doubling_route(strand))
        return routes

    def _doubling_route(self, strand: Sequences) -> Route:
        letters = len(strand.symbols)
        sorts = 1 + np.log2(max(1, self.n * letter_bits(letters) / WORD_BITS * 2))
        setup = Seconds.features_setup + sorts * len(strand.codes) * Seconds.doubling_symbol
        shared = pattern_cost(len(strand), strand.mean_length, space(letters, self.n)).pair_seconds
        return Route(
            "prefix doubling",
            lambda items: doubling_plan(self.strands(items), self.n),
            shared + Seconds.features_pair,
            setup * (1 + self.both_strands),
        )
