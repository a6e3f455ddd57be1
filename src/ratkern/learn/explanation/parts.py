"""A model taken apart for explaining: its classes, support vectors, terms and letters."""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ratkern._base.arrays import Floats
from ratkern._base.errors import RatkernError, RatkernWarning, warn
from ratkern.kernels.alphabets import Alphabet, symbols_of
from ratkern.kernels.base import Kernel
from ratkern.kernels.counting.window_routes import LARGEST_TABLE
from ratkern.kernels.items import Item, Items
from ratkern.kernels.terms import Term, terms_of
from ratkern.learn.explanation.attribution import Attribution, Weighted, is_listable
from ratkern.learn.explanation.patterns import PatternAttribution
from ratkern.learn.explanation.windows import WindowAttribution
from ratkern.learn.models.labels import class_named
from ratkern.learn.models.model import model_of
from ratkern.learn.models.predictions import Predictions
from ratkern.learn.models.symbols import kind_of_symbols

_DELTA_SVM_K = 10
_ITEMS_FOR_SCALE = 200
_LARGEST_EXPONENT = 400
_MOST_WORDS = 50_000
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")


class Support(NamedTuple):
    """A support vector, with its place in the training data, from 0."""

    member: int
    item: Item
    weight: float


def checked_count(value: object, name: str) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise RatkernError(f"{name} must be a whole number of at least 1, not {value!r:.40}")
    return int(value)


def _attributions(
    kernel: Kernel, support: Items, coefficients: Floats, n_jobs: int | None
) -> list[Attribution]:
    """They add up to x -> K(x, support) @ coefficients."""

    def has_features(term: Term) -> bool:
        kernel = term.kernel
        return bool(
            kernel.weighted_windows or kernel.by_length() or kernel.feature_cost(term.seen(support))
        )

    def may_open(term: Term) -> bool:
        """A normalised kernel stays whole, unless its raw values fit and would reveal features."""
        inner = term.around(term.kernel.summands()[0])
        if inner.scales == term.scales:
            return True
        if not any(has_features(term.around(leaf)) for leaf in terms_of(term.kernel)):
            return False
        mantissas, exponents = inner.scale(support).split()
        return bool(abs(exponents[mantissas != 0]).max(initial=0) < _LARGEST_EXPONENT)

    def attribution(term: Term) -> Attribution:
        seen, windows = term.seen(support), term.kernel.weighted_windows
        has_list = term.kernel.patterns and is_listable(term.kernel, seen)
        kind = PatternAttribution if has_list else Attribution
        if windows and not seen.has_automata:
            kind = kind if has_list and windows.table_size > LARGEST_TABLE else WindowAttribution
        return kind(term, seen, term.coefficients(support, coefficients), n_jobs)

    return [*map(attribution, terms_of(kernel, may_open))]


class ModelParts:
    """A `column` is a class's place among the scores. The default one is None among many."""

    def __init__(self, model: Any, label: object = None) -> None:
        self.model: Any = model_of(model)
        self.classes, self.positive = self.model.classes, self.model.positive
        self.n_jobs = self.model.parameters.get("n_jobs")
        self.column = None if self.classes else 0
        if (label := self.positive if label is None else label) is not None:
            self.column = class_named(label, self.classes)

    def column_of(self, label: object) -> int:
        if label is not None:
            return class_named(label, self.classes)
        if self.column is None:
            raise RatkernError(f"name one of the {len(self.classes):,} classes as the label")
        return self.column

    def features(self, column: int, sign: int, top: int) -> Weighted | None:
        top, found, unlisted = checked_count(top, "top"), [], []
        for term, scale in zip(self.terms, self._typical_scales, strict=True):
            heaviest = term.heaviest(column, sign, top)
            found += [(name, weight * scale) for name, weight in heaviest or []]
            if heaviest is None:
                unlisted.append(term.name)
        if len(unlisted) == len(self.terms) and not self._is_constant:
            return None
        if unlisted:
            warn(f"the features leave out {unlisted[0]}, which has no list of them")
        return sorted(found, key=lambda each: -sign * each[1])[:top]

    def ranked_support(
        self, weights: Floats, top: int, ties: Floats | None = None
    ) -> list[Support]:
        keys = [-np.abs(weights)] if ties is None else [ties, -np.abs(weights)]
        order = np.lexsort(keys)[: checked_count(top, "top")]
        return [
            Support(int(self.model.support_[i]), self.support.raw[i], float(weights[i]))
            for i in order.tolist()
            if weights[i]
        ]

    def scores(self, items: Items) -> Floats:
        """A column for each class, or one for regression."""
        if not items:
            return np.zeros((0, max(1, len(self.classes))))
        predictions: Predictions = self.model.labelled(self.model.decisions(items))
        return predictions.by_class if self.classes else predictions.decisions[:, None]

    def quietly(self, variants: Items, column: int | slice) -> Floats:
        """Made-up items may well lack features, which deserves no warning."""
        with warnings.catch_warnings(action="ignore", category=RatkernWarning):
            return self.scores(variants)[:, column]

    @cached_property
    def support_scores(self) -> Floats:
        return self.quietly(self.support, slice(None))

    def by_class(self, values: Floats) -> Floats:
        """Two classes that exclude each other are stored as the second alone."""
        is_folded = len(self.classes) == 2 and values.shape[-1] == 1
        return np.concatenate([-values, values], axis=-1) if is_folded else values

    def kmer_length(self, k: int | None) -> int:
        """By default, that of the kernel's longest pattern."""
        lengths = [term.kernel.pattern_lengths for term in self.terms] or [(0, 0)]
        if k is None:
            return max(longest for _, longest in lengths) or _DELTA_SVM_K
        if checked_count(k, "k") < (shortest := min(lengths)[0]):
            raise RatkernError(f"the kernel sees nothing in fewer than {shortest} letters, not {k}")
        return int(k)

    @property
    def has_kernel(self) -> bool:
        return hasattr(self.model, "dual_coef_")

    @property
    def _is_constant(self) -> bool:
        return self.has_kernel and not self.support

    @property
    def subject(self) -> str:
        if self.has_kernel:
            return f"the kernel {self.model.kernel_!r:.200}"
        return f"a {self.model.kind}"

    @cached_property
    def support(self) -> Items:
        return Items(self.model.support_items_ if self.has_kernel else [])

    @cached_property
    def coefficients(self) -> Floats:
        if not self.has_kernel:
            raise RatkernError(f"{self.subject} has no support vectors")
        return self.by_class(self.model.dual_coef_.T)

    @cached_property
    def terms(self) -> list[Attribution]:
        if not self.support:
            return []
        return _attributions(self.model.kernel_, self.support, self.coefficients, self.n_jobs)

    @cached_property
    def leaves(self) -> list[Attribution]:
        """The smallest terms, none of which normalises or rescales an item itself."""
        support, weights = self.support, self.coefficients
        return [
            Attribution(term, term.seen(support), term.coefficients(support, weights), self.n_jobs)
            for term in terms_of(self.model.kernel_)
        ]

    @cached_property
    def _typical_scales(self) -> list[float]:
        step = 1 + len(self.support) // _ITEMS_FOR_SCALE
        sample = self.support.take(np.arange(0, len(self.support), step))
        scales = (each.term.scale(sample).floats() for each in self.terms)
        return [float(np.median(each[each > 0])) if each.any() else 1.0 for each in scales]

    @cached_property
    def vocabulary(self) -> tuple[list[str], list[tuple[float, Callable[[int], Floats]]]]:
        """The words, and what weighs a lone space and then each of them, term by term."""
        texts = [item for item in self.support.raw if isinstance(item, str) and " " in item]
        if 2 * len(texts) <= len(self.support):
            return [], []
        counts = Counter(word for text in texts for word in set(_WORD.findall(text)))
        # A word that occurs once is often a slip.
        words = sorted(word for word, count in counts.most_common(_MOST_WORDS) if count > 1)
        spaced = Items([" ", *(f" {word} " for word in words)])
        return words, [
            (scale, term.weigher(spaced))
            for term, scale in zip(self.terms, self._typical_scales, strict=True)
            if isinstance(term, PatternAttribution)
        ]

    @cached_property
    def _fixed_alphabet(self) -> Alphabet | None:
        alphabets = (term.kernel.fixed_alphabet for term in self.terms)
        return max(filter(None, alphabets), key=lambda each: len(each.letters), default=None)

    @cached_property
    def _kind(self) -> str:
        read_as = getattr(self.model, "reading_", {}).get("symbols")
        return read_as or (kind_of_symbols(self.support) if self.support else "chars")

    @property
    def is_biological(self) -> bool:
        named = [Alphabet.of(name) for name in ("dna", "protein", "protein-groups")]
        return self._kind in ("dna", "protein") or self._fixed_alphabet in named

    @cached_property
    def letters(self) -> tuple[str, ...]:
        """The symbols that the model knows, without ambiguity codes such as N."""
        if self._fixed_alphabet:
            return symbols_of(self._fixed_alphabet.given)
        seen = tuple(getattr(self.model, "alphabet_", None) or self.support.alphabet)
        if self.is_biological:
            known = Alphabet.of(self._kind).code_of
            return tuple(symbol for symbol in seen if symbol in known)
        return seen

    @property
    def both_strands(self) -> bool:
        return bool(self.terms) and all(term.kernel.reads_both_strands for term in self.terms)
