"""Symbol tables: tuples of distinct strings, indexed once however many machines share them."""

from collections.abc import Container, Sequence
from functools import lru_cache

import numpy as np

from ratkern._base.arrays import Ints
from ratkern._base.errors import RatkernError

EPSILON = -1
Symbols = tuple[str, ...]

# Smaller tables are cheap to index again, and would crowd the large ones out of the cache.
_WORTH_KEEPING = 32


class _Same:
    """A cache key that compares by identity, since hashing a tuple visits every element."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols

    def __hash__(self) -> int:
        return id(self.symbols)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.symbols is self.symbols


def _index(symbols: Symbols) -> dict[str, int]:
    index: dict[str, int] = {}
    for label, symbol in enumerate(symbols):
        if not isinstance(symbol, str) or not symbol:
            raise RatkernError(f"a symbol must be a non-empty string, not {symbol!r}")
        if index.setdefault(symbol, label) != label:
            raise RatkernError(f"the symbol table lists {symbol!r} twice")
    return index


@lru_cache(maxsize=32)
def _kept_index(table: _Same) -> dict[str, int]:
    return _index(table.symbols)


def index_of(symbols: Symbols) -> dict[str, int]:
    """Each symbol's label, after checking the table. The result is shared: do not change it."""
    return _index(symbols) if len(symbols) < _WORTH_KEEPING else _kept_index(_Same(symbols))


def texts(labels: Ints, symbols: Symbols) -> list[str | None]:
    return [None if label == EPSILON else symbols[label] for label in labels.tolist()]


def translate(labels: Ints, source: Symbols, target: Symbols) -> Ints:
    """The same symbols as labels of `target`; those that it lacks get `len(target)`."""
    if source is target:
        return labels
    index = index_of(target)
    used, places = np.unique(labels, return_inverse=True)
    found = [EPSILON if s is None else index.get(s, len(target)) for s in texts(used, source)]
    return np.array(found, dtype=np.int32)[places]


def common_table(tapes: Sequence[tuple[Ints, Symbols]]) -> tuple[Symbols, list[Ints]]:
    """One table for labels from several, at a cost that does not grow with the tables."""
    symbols = tapes[0][1]
    if any(table is not symbols for _, table in tapes):
        used = (texts(np.unique(labels), table) for labels, table in tapes)
        symbols = tuple(sorted({symbol for part in used for symbol in part if symbol}))
    return symbols, [translate(labels, table, symbols) for labels, table in tapes]


def extended(symbols: Symbols, more: Sequence[str]) -> Symbols:
    """`symbols` followed by whichever of `more` it lacks; the same tuple if it lacks none."""
    index = index_of(symbols)
    missing = tuple(dict.fromkeys(symbol for symbol in more if symbol not in index))
    return symbols + missing if missing else symbols


def unused(name: str, taken: Container[str]) -> str:
    """`name`, with as many primes as set it apart from the symbols that are `taken`."""
    while name in taken:
        name += "'"
    return name


def encoded(*tapes: Sequence[str | None]) -> tuple[Symbols, list[Ints]]:
    """The sorted table of the symbols on these tapes, and each tape as its labels. None is ε."""
    symbols = tuple(sorted({symbol for tape in tapes for symbol in tape if symbol}))
    index = {None: EPSILON} | {symbol: label for label, symbol in enumerate(symbols)}
    return symbols, [np.array([index[symbol] for symbol in tape], np.int32) for tape in tapes]
