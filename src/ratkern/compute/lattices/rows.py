"""The dynamic programme itself: one row for each state of x, by the steps of a `Program`.

What reads x alone adds whole rows, in vectors. What reads y follows its links. Most rows of a
kernel that matches words are zero, or begin with zeros, and neither is visited.
"""

from typing import Any, NamedTuple

import numpy as np

from ratkern._base.arrays import Array, Bools, Floats, Ints
from ratkern._base.jit import borrowing, compiled
from ratkern.automata.symbols import EPSILON
from ratkern.compute.lattices.arithmetic import (
    add_row,
    clear_row,
    follow,
    has_less,
    plus,
    times,
)
from ratkern.compute.lattices.columns import (
    NOTHING,
    Columns,
    Profiles,
    Ring,
    Side,
    columns_of,
    no_profiles,
    profile_slot,
    zeros,
)
from ratkern.compute.lattices.program import (
    ADD,
    CYCLE,
    OPERATION,
    READ_X,
    READ_Y,
    SOURCE,
    SPOKEN,
    TABLE,
    TARGET,
    Program,
)
from ratkern.compute.simd.vectors import FLOAT_LANES

_EMPTY = 2**40
# The rows of y's initial weights, of a sum of sources, and of the first slot.
_STARTS, _GATHERED, _FIRST_ROW = 0, 1, 2


class _Work(NamedTuple):
    """Each row of `cells` is `span` vectors long, and zero before the state `firsts[row]` of y."""

    ring: Ring
    program: Program
    x: Side
    y: Side
    columns: Columns
    profiles: Profiles
    cells: Array
    firsts: Ints
    span: int


@borrowing
def _row(work: _Work, state: int, node: int) -> int:
    return int(_FIRST_ROW + work.x.shape.slots[state] * len(work.program.final) + node)


@borrowing
def _open(work: _Work, row: int, first: int) -> None:
    """Make a row ready for additions from the state `first` of y on."""
    if work.firsts[row] == _EMPTY:
        clear_row(work.cells, row * work.span, work.span, work.ring.zero)
    work.firsts[row] = min(work.firsts[row], first)


@borrowing
def _add(work: _Work, target: int, source: int, weight: Any) -> None:
    first, span = work.firsts[source], work.span
    if first != _EMPTY and weight != work.ring.zero:
        _open(work, target, first)
        begin = first * work.columns.width // FLOAT_LANES
        add_row(work.ring.cheapest, work.cells, target * span, source * span, weight, begin, span)


@borrowing
def _follow(
    work: _Work, target: int, source: int, factor: Any,
    begin: int, end: int, weights: Array, shift: int,
) -> None:  # fmt: skip
    if begin < end:
        links, span = work.columns.links, work.span
        _open(work, target, links[begin, 1])
        follow(
            work.ring.cheapest, work.columns.width > 1, work.cells, target * span, source * span,
            factor, links, begin, end, weights, shift,
        )  # fmt: skip


@borrowing
def _read_x(work: _Work, base: int, state: int, step: int) -> None:
    (zero, _, cheapest), x, steps = work.ring, work.x, work.program.steps
    sources, end, weight = x.shape.sources, x.shape.offsets[state + 1], zero
    target = _row(work, state, steps[step, TARGET])
    for arc in range(x.shape.offsets[state], end):
        factor = work.program.x_tables[steps[step, TABLE], x.kinds[x.shape.codes[arc]]]
        weight = plus(cheapest, weight, times(cheapest, x.weights[arc], factor))
        if arc + 1 == end or sources[arc + 1] != sources[arc]:
            _add(work, target, _row(work, base + sources[arc], steps[step, SOURCE]), weight)
            weight = zero


@borrowing
def _read_y(work: _Work, state: int, first_step: int) -> None:
    """A step alone runs to the end of y. Those of a cycle take turns, one state at a time."""
    steps, into, here = work.program.steps, work.columns.offsets, _row(work, state, 0)
    cycle = range(first_step, first_step + steps[first_step, CYCLE])
    begin = states = into.shape[1] - 1
    for step in cycle:
        begin = min(begin, work.firsts[here + steps[step, SOURCE]] + 1)
    while begin < states:
        end = states if steps[first_step, CYCLE] == 1 else begin + 1
        for step in cycle:
            target, source = here + steps[step, TARGET], here + steps[step, SOURCE]
            if work.firsts[source] != _EMPTY:
                low, high = into[steps[step, TABLE], begin], into[steps[step, TABLE], end]
                _follow(work, target, source, work.ring.one, low, high, work.columns.weights, 0)
        begin = end


@borrowing
def _read_both(work: _Work, base: int, state: int, step: int) -> None:
    """The arcs of x that bring one symbol are added up first, and cross y together."""
    ring, program, x, y, columns, profiles = work[:6]
    target, node = _row(work, state, program.steps[step, TARGET]), program.steps[step, SOURCE]
    table, states = program.steps[step, TABLE], columns.offsets.shape[1] - 1
    stop, end = x.shape.offsets[state], x.shape.offsets[state + 1]
    while stop < end:
        first, code = stop, x.shape.codes[stop]
        while stop < end and x.shape.codes[stop] == code:
            stop += 1
        if code == EPSILON:
            continue
        slot = profile_slot(ring, y, columns, program, profiles, table, code)
        if slot == NOTHING:
            continue
        source, factor = _row(work, base + x.shape.sources[first], node), x.weights[first]
        if stop > first + 1:
            source, factor, work.firsts[_GATHERED] = _GATHERED, ring.one, _EMPTY
            for arc in range(first, stop):
                _add(work, _GATHERED, _row(work, base + x.shape.sources[arc], node), x.weights[arc])
        reached = columns.offsets[SPOKEN, min(work.firsts[source] + 1, states)]
        low, high = max(reached, profiles.ranges[slot, 0]), profiles.ranges[slot, 1]
        shift = slot * columns.offsets[SPOKEN, states]
        _follow(work, target, source, factor, low, high, profiles.weights, shift)


@borrowing
def _fill_rows(work: _Work, base: int, state: int) -> None:
    (zero, one, cheapest), program, here = work.ring, work.program, _row(work, state, 0)
    for node, initial in enumerate(program.initial):
        work.firsts[here + node] = _EMPTY
        if work.x.initial[state] != zero:
            _add(work, here + node, _STARTS, times(cheapest, work.x.initial[state], initial))
    step, steps = 0, program.steps
    while step < len(steps):
        if steps[step, OPERATION] == ADD:
            _add(work, here + steps[step, TARGET], here + steps[step, SOURCE], one)
        elif steps[step, OPERATION] == READ_X:
            _read_x(work, base, state, step)
        elif steps[step, OPERATION] == READ_Y:
            _read_y(work, state, step)
        else:
            _read_both(work, base, state, step)
        step += steps[step, CYCLE]


@borrowing
def _add_total(work: _Work, item: int, floor: float, last_cells: Ints, sums: Array) -> bool:
    (zero, _, cheapest), x, span, width = work.ring, work.x, work.span, work.columns.width
    base, is_small = x.shape.bounds[item], False
    for state in range(base, x.shape.bounds[item + 1]):
        _fill_rows(work, base, state)
        for node, final in enumerate(work.program.final):
            row = _row(work, state, node)
            if work.firsts[row] == _EMPTY:
                continue
            if floor > 0 and not is_small:
                begin = work.firsts[row] * width // FLOAT_LANES
                is_small = has_less(work.cells, row * span, begin, span, floor)
            if x.final[state] != zero and final != zero:
                for cell in last_cells:
                    value = times(cheapest, work.cells[row * span * FLOAT_LANES + cell], final)
                    value = times(cheapest, value, work.columns.final[cell])
                    value = times(cheapest, value, x.final[state])
                    sums[cell % width] = plus(cheapest, sums[cell % width], value)
    return is_small


@compiled
def totals(
    ring: Ring, program: Program, x: Side, rows: Ints, y: Side, members: Ints, floors: Floats
) -> tuple[Array, Bools]:
    """The value of each of the `rows` of x with each of the `members` of y.

    Also, for each of the rows, whether some cell came nearer to zero than its floor.
    """
    columns, slots = columns_of(ring, y, members, program.y_tables), 0
    for item in rows:
        for state in range(x.shape.bounds[item], x.shape.bounds[item + 1]):
            slots = max(slots, x.shape.slots[state] + 1)
    firsts = np.zeros(_FIRST_ROW + slots * len(program.final), np.int64)
    cells = zeros(len(firsts) * len(columns.initial), x.weights, ring.zero)
    for cell, weight in enumerate(columns.initial):
        cells[cell] = weight
    profiles, span = no_profiles(y, columns, program), len(columns.initial) // FLOAT_LANES
    work = _Work(ring, program, x, y, columns, profiles, cells, firsts, span)
    last_cells = np.flatnonzero(columns.final != ring.zero)
    values, are_small = (
        np.full((len(rows), columns.width), ring.zero),
        np.zeros(len(rows), np.bool_),
    )
    for row, item in enumerate(rows):
        are_small[row] = _add_total(work, item, floors[row], last_cells, values[row])
    return values, are_small
