"""What a model knows about the symbols of its items, and warnings where they do not fit."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ratkern._base.errors import warn
from ratkern.kernels.base import Kernel
from ratkern.kernels.items import Items, ItemsLike
from ratkern.kernels.symbol_kinds import infer_symbols, sample_of

_NEARLY_ALL = 0.8
_ITEMS_LOOKED_AT = 100
_SYMBOLS_LOOKED_AT = 100_000


def kind_of_symbols(items: Items) -> str:
    strings = [item for item in items.raw if isinstance(item, str)]
    return infer_symbols(strings, biological=False) if len(strings) == len(items) else "words"


def reading_of(X: ItemsLike, items: Items) -> dict[str, Any]:
    """The settings under which a file gives items like these."""
    if settings := getattr(X, "settings", None):
        return dict(settings)
    if items.posteriors:
        return {"normalize_text": False, "symbols": "words" if items.separator else "chars"}
    if items.separator:
        return {"symbols": "words"}
    if items.has_automata:
        return {}
    kind, text = kind_of_symbols(items), "".join(sample_of(list(map(str, items.raw))))
    # Reading DNA or protein folds case and turns U into T, which training did not.
    return {"symbols": kind if text.isupper() and not (kind == "dna" and "U" in text) else "chars"}


def warn_if_n_counts(kernel: Kernel, X: ItemsLike) -> None:
    parts = [kernel, *kernel.get_params().values()]
    counters = [part.patterns for part in parts if isinstance(part, Kernel) and part.patterns]
    is_open = any(part.pattern_symbols is None for part in counters)
    is_dna = is_open and getattr(X, "symbols", None) == "dna"
    if is_dna and any(isinstance(item, str) and "N" in item for item in Items.of(X).raw):
        warn(
            "this kernel counts N as a fifth base; to leave it out, add alphabet='dna' to its spec"
        )


def warn_of_other_lengths(kernel: Kernel, support: Items, items: Items) -> None:
    """Such as a narrower window, a k-mer, or a variant whose indel moves all that follows it."""
    if not (kernel.knows_positions and support) or support.has_automata or items.has_automata:
        return
    usual = int(np.median(support.sizes))
    is_aligned = np.mean(support.sizes == usual) >= _NEARLY_ALL
    if is_aligned and not np.isin(items.sizes, support.sizes).all():
        warn(
            f"the model knows positions in sequences of {usual - 1:,} symbols, so its scores at "
            "other lengths may mean little; for those, train with a `kernel=` that ignores position"
        )


def warn_of_strangers(items: Items, known: Iterable[str]) -> None:
    samples = [
        item[:: len(item) // _SYMBOLS_LOOKED_AT + 1] if isinstance(item, str) else item
        for item in items.raw[:_ITEMS_LOOKED_AT]
    ]
    own = {symbol.casefold() for symbol in Items(samples).alphabet}
    if own and own.isdisjoint(map(str.casefold, known)):
        warn(
            "the items share no symbol with those that the model knows; "
            "is it a model for this kind of data?"
        )
