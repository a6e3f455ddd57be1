"""From the lists and dictionaries that people type to the arrays of a machine."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from ratkern._base.errors import RatkernError
from ratkern.automata.semiring import Semiring
from ratkern.automata.symbols import encoded

MAX_STATES = 20_000_000
MAX_ARCS = 100_000_000

Ends = Mapping[int, float] | Iterable[int] | int


def _state(value: Any, where: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 0:
        raise RatkernError(f"{where}: a state must be a whole number from 0, not {value!r}")
    if int(value) >= MAX_STATES:
        raise RatkernError(f"{where}: the limit is {MAX_STATES:,} states")
    return int(value)


def _weight(value: Any, where: str) -> float:
    if not isinstance(value, Real | np.bool_):
        raise RatkernError(f"{where}: a weight must be a number, not {value!r}")
    try:
        return float(value)
    except OverflowError:
        raise RatkernError(f"{where}: the weight does not fit in a float") from None


def _ends(given: Ends, ring: Semiring, where: str) -> dict[int, float]:
    if not isinstance(given, Mapping):
        listed = given if isinstance(given, Iterable) else [given]
        return {_state(state, where): ring.one for state in listed}
    return {_state(state, where): _weight(weight, where) for state, weight in given.items()}


def arrays_of(
    arcs: Iterable[Sequence[Any]],
    tapes: int,
    initial: Ends,
    final: Ends,
    states: int | None,
    ring: Semiring,
) -> dict[str, Any]:
    """The arguments of `Transducer.from_arrays`, for arcs with one or two labels each."""
    shape = f"(source, target, {'symbol' if tapes == 1 else 'input, output'}[, weight])"
    if not isinstance(arcs, Iterable):
        raise RatkernError(f"arcs must be a list of {shape}, not {arcs!r}")
    sources, targets, names, weights = [], [], [], []
    for number, arc in enumerate(arcs):
        where = f"arcs[{number}]"
        if not isinstance(arc, tuple | list) or len(arc) - tapes not in (2, 3):
            raise RatkernError(f"{where}: expected {shape}, not {arc!r}")
        sources.append(_state(arc[0], where))
        targets.append(_state(arc[1], where))
        for name in arc[2 : 2 + tapes]:
            if name is not None and not isinstance(name, str):
                raise RatkernError(f"{where}: a label is a string, or None for ε, not {name!r}")
            names.append(str(name) if name else None)
        weights.append(_weight(arc[-1], where) if len(arc) == tapes + 3 else ring.one)

    ends = {"initial": _ends(initial, ring, "initial"), "final": _ends(final, ring, "final")}
    needed = 1 + max([-1, *sources, *targets, *ends["initial"], *ends["final"]])
    count = needed if states is None else _state(states, "states")
    if count < needed:
        raise RatkernError(f"states is {count}, but state {needed - 1} is used")

    symbols, (labels,) = encoded(names)
    arrays: dict[str, Any] = {"symbols": symbols, "sources": sources, "targets": targets}
    arrays |= {"inputs": labels[::tapes], "outputs": labels[1::2] if tapes == 2 else None}
    for name, chosen in ends.items():
        arrays[name] = np.full(count, ring.zero)
        arrays[name][list(chosen)] = list(chosen.values())
    return arrays | {"weights": weights, "semiring": ring.name}
