"""Scores new items from a model's support vectors."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np

from ratkern._base.arrays import Bools, Floats
from ratkern._base.errors import warn
from ratkern._base.memory import NoRoomError, room
from ratkern.compute.scheduling.cluster import current_cluster, spread
from ratkern.compute.scheduling.tiles import in_threads
from ratkern.kernels.base import Kernel
from ratkern.kernels.capabilities import Scorer
from ratkern.kernels.feature_stream import feature_terms
from ratkern.kernels.items import Items, in_blocks
from ratkern.kernels.patterns import Windows
from ratkern.kernels.terms import (
    PrimalScorer,
    Term,
    feature_cost_of,
    primal_scorer,
    terms_of,
    weight_tables_pay,
)
from ratkern.kernels.transducer.spelled import Spelled
from ratkern.learn.models.sliding import slides, sliding_scorer, sliding_scores
from ratkern.learn.models.symbols import warn_of_other_lengths, warn_of_strangers

_ITEMS_PER_BLOCK = 2048
_SYMBOLS_PER_BLOCK = 500_000
_SCORES_PER_BLOCK = 500_000
_PLACES_PER_BLOCK = 125_000
_LARGEST_MATRIX = 250e6
_SECONDS_WORTH_SAVING = 1.0


def warn_of_featureless(items: Items, featureless: Bools) -> None:
    if members := np.flatnonzero(featureless).tolist():
        named = ", ".join(map(items.describe, members[:3]))
        more = f" and {len(members) - 3:,} more" if len(members) > 3 else ""
        warn(
            f"no features in {named}{more}: too short for the kernel, or outside its alphabet; "
            "such an item scores the intercept alone"
        )


class Expansion:
    """x -> the sum of `coefficients[i] * K(support[i], x)`, by a weight table if there is one."""

    def __init__(self, kernel: Kernel, support: Items, coefficients: Floats) -> None:
        self._kernel, self._support, self._coefficients = kernel, support, coefficients
        self._compared = 0

    def __reduce__(self) -> tuple[Any, ...]:
        # A table is larger than what it is made from.
        return Expansion, (self._kernel, Items(self._support.raw), self._coefficients)

    def _table_of(self, terms: list[Term]) -> PrimalScorer | None:
        # Where the table does not fit, comparing item by item needs none.
        with suppress(NoRoomError):
            return primal_scorer(terms, self._support, self._coefficients)
        return None

    @cached_property
    def _table(self) -> PrimalScorer | None:
        terms = terms_of(self._kernel)
        pays = weight_tables_pay(terms, self._support, self._coefficients.shape[1])
        return self._table_of(terms) if pays else None

    @cached_property
    def _costly_table(self) -> Scorer | None:
        return self._table_of(feature_terms(self._kernel, self._support.sample()))

    def _scorer(self, items: Items) -> Scorer | None:
        if not self._support:
            return None
        if self._table or (items.has_automata and not self._support.has_automata):
            return self._table
        # A table is made once comparing item by item would have cost more in all.
        self._compared += len(items)
        sample = self._support.sample()
        route = self._kernel.best_route(sample, len(sample) * _ITEMS_PER_BLOCK)
        # Each block of items prepares the support vectors anew.
        setups = np.ceil(self._compared / _ITEMS_PER_BLOCK) * route.setup_seconds / len(sample)
        seconds = len(self._support) * (self._compared * route.pair_seconds + setups)
        if seconds < _SECONDS_WORTH_SAVING:
            return None
        cost = feature_cost_of(feature_terms(self._kernel, sample), sample)
        counted = (len(self._support) + self._compared) / len(sample)
        return self._costly_table if cost and counted * cost.seconds < seconds else None

    def _score(
        self, table: Scorer | None, n_jobs: int | None, block: Items
    ) -> tuple[Floats, Bools]:
        if table:
            scores = table(block)
        else:
            scores = self._kernel.gram(block, self._support, n_jobs) @ self._coefficients
        # Only an item that scores nothing at all can be without features.
        featureless = np.asarray(~scores.any(axis=1))
        suspects = block.take(np.flatnonzero(featureless))
        featureless[featureless] = self._kernel.wide_diagonal(suspects).mantissa == 0
        return scores, featureless

    def _blocks(self, items: Items, most: float) -> list[Items]:
        """Blocks of at most about `most` items, and of fewer where they are long."""
        sizes = np.maximum(items.sizes, _SYMBOLS_PER_BLOCK // max(1, int(most)))
        blocks = in_blocks(np.arange(len(items)), sizes, _SYMBOLS_PER_BLOCK)
        return [items] if len(blocks) == 1 else [items.take(block) for block in blocks]

    def _gathered(self, blocks: Iterable[tuple[Floats, Bools]], size: int) -> tuple[Floats, Bools]:
        scores, featureless = np.empty((size, self._coefficients.shape[1])), np.empty(size, bool)
        end = 0
        for block in blocks:
            start, end = end, end + len(block[0])
            scores[start:end], featureless[start:end] = block
        return scores, featureless

    def _scored_on_worker(self, block: Items) -> tuple[Floats, Bools]:
        return self.scored(block, 1)

    def scored(self, items: Items, n_jobs: int | None) -> tuple[Floats, Bools]:
        """The scores, and which items have no features."""
        if not items:
            return np.zeros((0, self._coefficients.shape[1])), np.zeros(0, bool)
        warn_of_other_lengths(self._kernel, self._support, items)
        if cluster := current_cluster():
            blocks = self._blocks(items, min(_ITEMS_PER_BLOCK, len(items) / cluster.threads + 1))
            results = spread(Expansion._scored_on_worker, self, blocks, None, "Scoring")
        else:
            table = self._scorer(items)
            most = min(_ITEMS_PER_BLOCK, _SCORES_PER_BLOCK / self._coefficients.shape[1])
            if not table:
                size = min(_LARGEST_MATRIX, room() / 4)
                most = min(most, size / (8 * len(self._support) + 1))
            # Without a table, the threads go to the tiles of each block instead.
            threads = n_jobs if table else 1
            score = partial(self._score, table, n_jobs)
            blocks = self._blocks(items, most)
            if len(blocks) == 1:
                return score(items)
            results = in_threads(score, blocks, threads, "Scoring")
        return self._gathered(results, len(items))

    @cached_property
    def _sliding_table(self) -> PrimalScorer | None:
        with suppress(NoRoomError):
            return self._table or sliding_scorer(self._kernel, self._support, self._coefficients)
        return None

    def slides(self, width: int, step: int) -> bool:
        """Whether `slid` can serve such windows, and is quicker than scoring each as an item."""
        is_plain = bool(self._support) and not self._support.has_automata
        can = is_plain and step <= width and slides(self._kernel, width)
        return can and self._sliding_table is not None

    def _slid_block(self, block: Windows) -> tuple[Floats, Bools]:
        assert self._sliding_table is not None
        return sliding_scores(self._kernel, self._sliding_table, block)

    def slid(self, windows: Windows, n_jobs: int | None) -> tuple[Floats, Bools]:
        """As `scored`, for windows of a sequence."""
        blocks = [*windows.blocks(max(_PLACES_PER_BLOCK, 4 * windows.width) / windows.step)]
        if current_cluster():
            results = spread(Expansion._slid_block, self, blocks, None, "Scoring")
        else:
            results = in_threads(self._slid_block, blocks, n_jobs, "Scoring")
        return self._gathered(results, len(windows))

    @cached_property
    def _is_spelled(self) -> bool:
        """Then unknown words may still have known letters."""
        terms = terms_of(self._kernel, lambda term: not isinstance(term.kernel, Spelled))
        return any(isinstance(term.kernel, Spelled) for term in terms)

    def __call__(self, items: Items, n_jobs: int | None) -> Floats:
        scores, featureless = self.scored(items, n_jobs)
        warn_of_featureless(items, featureless)
        if self._support and not featureless.all() and not self._is_spelled:
            warn_of_strangers(items, self._support.alphabet)
        return scores
