"""The side y of the dynamic programme: one lattice, or several chains in the vector lanes.

A link joins two states of y, and stands for all the arcs between them. Its weight under a table of
the transducer is worked out once, however many lattices x are to come.
"""

from typing import Any, NamedTuple

import numpy as np

from ratkern._base.arrays import Array, Bools, Ints
from ratkern._base.jit import borrowing, compiled, inlined
from ratkern.compute.lattices.arithmetic import plus, times
from ratkern.compute.lattices.layout import Shape
from ratkern.compute.lattices.program import SPOKEN, Program
from ratkern.compute.simd.vectors import FLOAT_LANES, aligned_zeros

_UNKNOWN, NOTHING = -1, -2
_MOST_PROFILE_CELLS = 2**21


class Ring(NamedTuple):
    zero: Any
    one: Any
    cheapest: bool


class Side(NamedTuple):
    """Lattices with their weights in one arithmetic.

    The code c behaves as the network's symbol `kinds[c]`, and the last kind is ε. Where a second
    code of kind k meets the first, it behaves as `seconds[k]`.
    """

    shape: Shape
    initial: Array
    final: Array
    weights: Array
    kinds: Ints
    seconds: Ints


class Columns(NamedTuple):
    """Under table t, the links into state j are `offsets[t, j]:offsets[t, j + 1]`.

    State j of a lane has the cell `j * width + lane`, and a link has its weights likewise. The
    arcs that read a symbol are listed with their places among the weights of the `SPOKEN` table.
    """

    width: int
    initial: Array
    final: Array
    offsets: Ints
    links: Array
    weights: Array
    places: Ints
    codes: Ints
    arc_weights: Array


class Profiles(NamedTuple):
    """For one symbol of x and one table of pairs, the weight of each `SPOKEN` link of y.

    `slots` says where, by table and key, and `ranges[slot]` which links are not zero. The key is
    the symbol's code if y `holds` it; the others share one for each kind, after the codes.
    """

    weights: Array
    slots: Ints
    ranges: Ints
    holds: Bools
    partners: Array
    used: Ints


@inlined
def zeros(count: int, like: Array, zero: Any) -> Array:
    """At least `count` cells, in whole vectors."""
    cells: Array = aligned_zeros(-(-count // FLOAT_LANES), FLOAT_LANES, like.dtype).ravel()
    if zero != 0:
        cells.fill(zero)
    return cells


@compiled
def _arcs_by_target(shape: Shape, members: Ints, states: int) -> Ints:
    """A row (arc, lane, target) for each arc."""
    bounds, offsets, count = shape.bounds, shape.offsets, 0
    for item in members:
        count += offsets[bounds[item + 1]] - offsets[bounds[item]]
    arcs, count = np.empty((count, 3), np.int64), 0
    for target in range(states):
        for lane, item in enumerate(members):
            state = bounds[item] + target
            if state < bounds[item + 1]:
                for arc in range(offsets[state], offsets[state + 1]):
                    arcs[count, 0], arcs[count, 1], arcs[count, 2] = arc, lane, target
                    count += 1
    return arcs


@compiled
def columns_of(ring: Ring, side: Side, members: Ints, tables: Array) -> Columns:
    """Several members must be chains."""
    zero, _, cheapest = ring
    shape, width, states = side.shape, 1 if len(members) == 1 else FLOAT_LANES, 1
    for item in members:
        states = max(states, shape.bounds[item + 1] - shape.bounds[item])
    initial, final = zeros(states * width, tables, zero), zeros(states * width, tables, zero)
    for lane, item in enumerate(members):
        for j, state in enumerate(range(shape.bounds[item], shape.bounds[item + 1])):
            initial[j * width + lane] = side.initial[state]
            final[j * width + lane] = side.final[state]

    arcs = _arcs_by_target(shape, members, states)
    room = len(tables) * (len(arcs) if width == 1 else states)
    offsets, links = np.zeros((len(tables), states + 1), np.int64), np.empty((room, 2), np.uint32)
    weights, arc_weights = zeros(room * width, tables, zero), np.empty(len(arcs), tables.dtype)
    places, codes = np.empty(len(arcs), np.int64), np.empty(len(arcs), np.int64)
    made = spoken = 0
    for table in range(len(tables)):
        offsets[table, 0] = made
        for row in range(len(arcs)):
            arc, lane, target = arcs[row, 0], arcs[row, 1], arcs[row, 2]
            source, factor = shape.sources[arc], tables[table, side.kinds[shape.codes[arc]]]
            if factor == zero:
                continue
            if not offsets[table, target + 1] or links[made - 1, 0] != source:
                links[made, 0], links[made, 1] = source, target
                made += 1
                offsets[table, target + 1] += 1
            place = (made - 1) * width + lane
            weight = times(cheapest, side.weights[arc], factor)
            weights[place] = plus(cheapest, weights[place], weight)
            if table == SPOKEN:
                places[spoken], codes[spoken], arc_weights[spoken] = place, shape.codes[arc], weight
                spoken += 1
        for state in range(states):
            offsets[table, state + 1] += offsets[table, state]
    return Columns(
        width, initial, final, offsets, links, weights, places[:spoken], codes[:spoken], arc_weights
    )


@compiled
def no_profiles(side: Side, columns: Columns, program: Program) -> Profiles:
    codes, (tables, kinds) = len(side.kinds), program.usual.shape
    holds = np.zeros(codes + kinds, np.bool_)
    for code in columns.codes:
        holds[code] = holds[codes + side.kinds[code]] = True
        holds[codes + side.seconds[side.kinds[code]]] = True
    size = max(1, columns.offsets[SPOKEN, -1]) * columns.width
    room = max(1, min(tables * (holds.sum() + kinds), _MOST_PROFILE_CELLS // size))
    return Profiles(
        np.empty(room * size, program.usual.dtype),
        np.full(tables * (codes + kinds), _UNKNOWN, np.int32),
        np.empty((room, 2), np.int64),
        holds,
        np.empty(kinds, program.usual.dtype),
        np.zeros(1, np.int64),
    )


@borrowing
def _new_profile(
    ring: Ring, side: Side, columns: Columns, program: Program, profiles: Profiles,
    table: int, code: int,
) -> int:  # fmt: skip
    zero, _, cheapest = ring
    kind, weights, partners = side.kinds[code], profiles.weights, profiles.partners
    first, last = program.bounds[table, kind], program.bounds[table, kind + 1]
    is_met = program.usual[table, kind] != zero
    for entry in range(first, last):
        is_met |= profiles.holds[len(side.kinds) + program.partners[entry]]
    if not is_met:
        return NOTHING
    for other in range(len(partners)):
        partners[other] = program.usual[table, kind]
    for entry in range(first, last):
        partners[program.partners[entry]] = program.values[entry]
    if profiles.used[0] == len(profiles.ranges):
        for key in range(len(profiles.slots)):
            profiles.slots[key] = _UNKNOWN
        profiles.used[0] = 0
    slot, size = profiles.used[0], columns.offsets[SPOKEN, -1] * columns.width
    for place in range(slot * size, (slot + 1) * size):
        weights[place] = zero
    low, high = size, -1
    for arc, place in enumerate(columns.places):
        other = side.kinds[columns.codes[arc]]
        is_second = other == kind and columns.codes[arc] != code
        factor = partners[side.seconds[kind] if is_second else other]
        if factor != zero:
            weight = times(cheapest, columns.arc_weights[arc], factor)
            weights[slot * size + place] = plus(cheapest, weights[slot * size + place], weight)
            low, high = min(low, place), max(high, place)
    if high < 0:
        return NOTHING
    profiles.ranges[slot, 0] = low // columns.width
    profiles.ranges[slot, 1] = high // columns.width + 1
    profiles.used[0] += 1
    return int(slot)


@borrowing
def profile_slot(
    ring: Ring, side: Side, columns: Columns, program: Program, profiles: Profiles,
    table: int, code: int,
) -> int:  # fmt: skip
    """Where this symbol's profile is, or NOTHING if that is all zero."""
    key = code if profiles.holds[code] else len(side.kinds) + side.kinds[code]
    key += table * len(profiles.holds)
    if profiles.slots[key] == _UNKNOWN:
        slot = _new_profile(ring, side, columns, program, profiles, table, code)
        profiles.slots[key] = slot
    return int(profiles.slots[key])
