"""Regular languages as hyperplanes, after Kontorovich, Cortes and Mohri (2008).

A language is an `Automaton`: the strings that have a path, whatever its weight. Results are
minimal complete DFAs. Strings are `str`, or tuples where the symbols are tokens. Whatever can grow
exponentially takes a `budget`, and raises `BudgetError` past it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
