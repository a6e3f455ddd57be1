"""The kernel that is used when none is given: the usual one, or what a look at the data prefers.

docs/accuracy.md describes the look, and shows how the usual kernels were chosen.
"""

from typing import NamedTuple

import numpy as np

from ratkern._base.arrays import Floats
from ratkern._base.memory import fits
from ratkern._base.progress import note
from ratkern.kernels.algebra import Normalized, Scaled
from ratkern.kernels.base import Kernel
from ratkern.kernels.carried import vector_of
from ratkern.kernels.counting.centre_weighted import CentreWeighted
from ratkern.kernels.counting.gapped_kmer import GappedKmer
from ratkern.kernels.counting.ngram import NGram
from ratkern.kernels.items import Items
from ratkern.kernels.precomputed import Vectors
from ratkern.kernels.terms import terms_of
from ratkern.learn.estimators.centring import half_life_for
from ratkern.learn.estimators.families import Family, aligned, molecules, variants
from ratkern.learn.estimators.folds import sampling_order
from ratkern.learn.estimators.hypotheses import Counting, counting_for
from ratkern.learn.estimators.task import Task
from ratkern.learn.solvers.evidence import Evidence, maximise
from ratkern.learn.solvers.matrices import Matrices

_FEWEST_ITEMS, _FEWEST_FOR_CENTRING = 20, 200
_SMALL_SAMPLE, _LARGE_SAMPLE = 400, 1000
_SYMBOLS, _SYMBOLS_FOR_CENTRING = 150_000, 600_000
_FEWEST_LATTICES, _MOST_LATTICES = 100, 600
_MOST_OUTPUTS, _MOST_INTENTS = 8, 64
_MATRICES_HELD = 24
# What position must bring: this share of the explained variance, and this log marginal likelihood.
_POSITION_SHARE, _LEAST_GAIN = 0.3, 6
# All the items can make use of a term that the sample could not.
_HEDGE = 0.3
# A Gaussian has no weight table, so its model slows down with every support vector.
_MOST_FOR_GAUSSIAN = 10_000
_COST, _LEAST_ERROR = 1.5, 0.01


def default_kernel(symbols: str) -> Kernel:
    """`symbols` is "dna", "protein", "chars" or "words". A factor on a kernel acts as one on C."""
    return {
        "dna": GappedKmer(11, 7, 3, weights="estimated", both_strands=True),
        "protein": GappedKmer(10, 4, alphabet="protein"),
        "chars": 3 * Normalized(NGram(5, min_n=2, boundaries=True, power=0.5)),
        "words": 3 * Normalized(NGram(2, min_n=1, boundaries=True, power=0.5)),
    }[symbols]


def _carry_vectors(items: Items) -> bool:
    return bool(items) and vector_of(items.raw[0]) is not None


def beside_vectors(kernel: Kernel, items: Items) -> Kernel:
    """Vectors that the items carry count as much as their symbols."""
    if not _carry_vectors(items):
        return kernel
    bare = kernel.kernel if isinstance(kernel, Scaled) else kernel
    unit = bare if isinstance(bare, Normalized) else Normalized(bare)
    return 3 * Normalized(unit + Normalized(Vectors()))


def _usual_for_symbols(symbols: str, items: Items) -> Kernel:
    if items.posteriors and not items.separator:
        # They hold every n-gram of their alphabet, so they take shorter ones than text.
        return 3 * Normalized(NGram(3, 1, power=0.5))
    return default_kernel("words" if items.posteriors else symbols)


def usual_kernel(symbols: str, items: Items) -> Kernel:
    return beside_vectors(_usual_for_symbols(symbols, items), items)


def affordable(size: int) -> int:
    """So many items, or as many as there is room to weigh kernels on."""
    while not fits(8 * _MATRICES_HELD * size**2) and size > _FEWEST_ITEMS:
        size = size * 4 // 5
    return size


def process_kernels(matrices: Matrices, symbols: str, usual: Kernel) -> list[Kernel]:
    """The kernels among which a Gaussian process shares out the variance."""
    sample = matrices.items
    family = molecules(sample) or variants(sample, symbols)
    if family is None:
        # Plain counts suit a number that grows with the item, which a normalised kernel hides.
        counts = NGram(2, 1, alphabet=symbols if symbols in ("dna", "protein") else None)
        other = aligned(sample, symbols) or Family("items of any kind", [], [])
        family = Family(other.name, [usual, counts, *other.terms], [counts, *other.bent])
    note(f"Chose a sum of kernels for {family.name}, weighed on {len(sample):,} items")
    return family.kernels(matrices, with_gaussians=True)


class Choice(NamedTuple):
    kernel: Kernel
    reason: str


class _Look:
    def __init__(self, items: Items, symbols: str, task: Task, n_jobs: int | None) -> None:
        self._items, self._symbols, self._n_jobs = items, symbols, n_jobs
        order = sampling_order(task, None)
        self._order = order[task.problem.costs[order] > 0]
        # The signs that vary most have their mean nearest to 0.
        self._targets = task.problem.targets
        self._varied = np.argsort(abs(self._targets.mean(axis=0)), kind="stable")

    def _sample(self, size: float, outputs: int = _MOST_OUTPUTS) -> tuple[Items, Floats]:
        members = np.sort(self._order[: int(size)])
        return self._items.take(members), self._targets[np.ix_(members, self._varied[:outputs])]

    def _kernels(self, family: Family, matrices: Matrices) -> list[Kernel]:
        return family.kernels(matrices, len(self._items) <= _MOST_FOR_GAUSSIAN)

    def _weighed(self, family: Family, kernels: list[Kernel], evidence: Evidence) -> Choice | None:
        # A machine's loss is the size of an error, so its C goes with one over the typical size.
        total = evidence.sum_of(kernels, _COST / max(evidence.error, _LEAST_ERROR) ** 0.5)
        reason = f"{family.name}, weighed on {len(evidence.targets):,} items"
        return Choice(total, reason) if total else None

    def by_structure(self) -> Choice | None:
        sample, targets = self._sample(affordable(_LARGE_SAMPLE))
        if (family := molecules(sample) or variants(sample, self._symbols)) is None:
            return None
        kernels = self._kernels(family, matrices := Matrices(sample, self._n_jobs))
        return self._weighed(family, kernels, maximise([*map(matrices, kernels)], targets))

    def by_position(self) -> Choice | None:
        """Position must add to the same patterns without it, and the sum beat the usual kernel."""
        if (family := aligned(self._sample(_LARGE_SAMPLE)[0], self._symbols)) is None:
            return None
        large = min(len(self._order) / 4, _LARGE_SAMPLE, _SYMBOLS / self._items.mean_size)
        # The first sample is there to dismiss ordinary data quickly.
        for size in sorted({_SMALL_SAMPLE, max(int(large), _SMALL_SAMPLE)}):
            sample, targets = self._sample(affordable(size))
            kernels = self._kernels(family, matrices := Matrices(sample, self._n_jobs))
            evidence = maximise([*map(matrices, kernels)], targets, 0.5)
            least = _POSITION_SHARE / (2 if size < int(large) else 1)
            if evidence.shares[1:].sum() <= least * evidence.shares.sum():
                return None
        without = maximise([matrices(kernels[0])], targets, 0.5)
        if evidence.log_likelihood - without.log_likelihood < _LEAST_GAIN:
            return None
        usual = maximise([matrices(Normalized(default_kernel(self._symbols)))], targets, 0.5)
        is_better = evidence.correlation > usual.correlation
        return self._weighed(family, kernels, evidence.hedged(_HEDGE)) if is_better else None

    def by_centre(self) -> Choice | None:
        if self._symbols != "dna" or len(self._order) < _FEWEST_FOR_CENTRING:
            return None
        size = max(_FEWEST_FOR_CENTRING, _SYMBOLS_FOR_CENTRING / self._items.mean_size)
        sample, targets = self._sample(size)
        if (half_life := half_life_for(sample, targets)) is None:
            return None
        kernel = Normalized(CentreWeighted(default_kernel("dna"), half_life=half_life))
        return Choice(kernel, f"centred peaks, judged on {len(sample):,} items")

    def by_hypotheses(self) -> Choice | None:
        usual = terms_of(_usual_for_symbols(self._symbols, self._items))[0].kernel
        if not isinstance(usual, NGram):
            return None
        size = np.clip(_SYMBOLS / self._items.mean_size, _FEWEST_LATTICES, _MOST_LATTICES)
        sample, targets = self._sample(affordable(int(size)), _MOST_INTENTS)
        if (counting := counting_for(sample, targets, usual, self._n_jobs)) == Counting(usual):
            return None
        reason = f"alternatives: {counting}, judged on {len(sample):,} items"
        return Choice(beside_vectors(3 * counting.kernel, self._items), reason)

    def choice(self) -> Choice | None:
        if self._items.has_automata:
            return self.by_hypotheses()
        if _carry_vectors(self._items):
            return None
        return self.by_structure() or self.by_position() or self.by_centre()


def look_at(items: Items, symbols: str, task: Task, n_jobs: int | None) -> Kernel | None:
    """A kernel to train with as it is, if a seeded sample shows the usual one to be unsuitable."""
    if np.count_nonzero(task.problem.costs) < _FEWEST_ITEMS:
        return None
    if choice := _Look(items, symbols, task, n_jobs).choice():
        note(f"Chose a kernel for {choice.reason}")
        return choice.kernel
    note(f"Chose the usual kernel for {symbols}: the data asks for no other")
    return None
