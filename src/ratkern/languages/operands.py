"""From the automata that users give to minimal DFAs over one alphabet."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ratkern._base.arrays import Ints
from ratkern._base.errors import RatkernError
from ratkern.automata.dfa import Dfa
from ratkern.automata.machine import Automaton
from ratkern.automata.symbols import Symbols
from ratkern.languages.words import symbols_of


def sorted_alphabet(alphabet: Iterable[str]) -> Symbols:
    return tuple(sorted(set(symbols_of(alphabet))))


def minimal_dfas(languages: Iterable[Automaton], alphabet: Iterable[str] = ()) -> list[Dfa]:
    """Over `alphabet` and every symbol that any of them reads."""
    if isinstance(languages, Automaton | str):
        raise RatkernError("expected a list of automata; for a single one, write [automaton]")
    automata, symbols = list(languages), set(symbols_of(alphabet))
    for automaton in automata:
        if not isinstance(automaton, Automaton):
            raise RatkernError(
                f"a language must be an Automaton, not a {type(automaton).__name__}; "
                "see from_regex and from_ideals in ratkern.languages"
            )
        symbols.update(automaton.alphabet)
    return [Dfa.from_automaton(automaton, sorted(symbols)).minimize() for automaton in automata]


def minimal_dfa(language: Automaton) -> Dfa:
    return minimal_dfas([language])[0]


def constant_dfa(symbols: Symbols, accepts: bool) -> Dfa:
    return Dfa(symbols, np.zeros((1, len(symbols)), int), [accepts])


def components(table: Ints) -> Ints:
    """Each state's strongly connected component."""
    count, width = table.shape
    sources = np.repeat(np.arange(count), width)
    graph = csr_array((np.ones(table.size), (sources, table.ravel())), shape=(count, count))
    return np.asarray(connected_components(graph, connection="strong")[1])
