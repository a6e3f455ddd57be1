"""Strings as this package hands them out: text, or tuples where the symbols are tokens."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from ratkern._base.errors import RatkernError
from ratkern._base.text import printable

Word: TypeAlias = str | tuple[str, ...]
Codes: TypeAlias = tuple[int, ...]


def symbols_of(word: Iterable[str]) -> tuple[str, ...]:
    """The symbols of a user's string or token list, with accents composed as everywhere else."""
    if isinstance(word, str):
        return tuple(unicodedata.normalize("NFC", word))
    tokens = tuple(word) if isinstance(word, Iterable) else (word,)
    if not all(isinstance(token, str) for token in tokens):
        raise RatkernError(f"expected a string or a list of tokens, not {word!r:.40}")
    return tuple(unicodedata.normalize("NFC", token) for token in tokens)


def spell(words: Iterable[Iterable[int]], symbols: Sequence[str]) -> list[Word]:
    join = "".join if all(len(symbol) == 1 for symbol in symbols) else tuple
    return [join(symbols[code] for code in codes) for codes in words]


def shown(word: Word) -> str:
    """
    >>> shown(""), shown("ab"), shown(("open", "close")), shown("a b")
    ('ε', 'ab', 'open close', "'a b'")
    """
    if not word:
        return "ε"
    if not isinstance(word, str):
        return " ".join(map(shown, word))
    is_plain = word != "ε" and not any(c.isspace() or c in ",'()^" for c in word)
    return printable(word) if is_plain else repr(word)


def is_subsequence(pattern: Iterable[object], word: Iterable[object]) -> bool:
    rest = iter(word)
    return all(symbol in rest for symbol in pattern)
