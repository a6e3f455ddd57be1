import ast
import itertools
import math
import pickle
import random

import numpy as np
import pytest
from naive import automata as naive

from ratkern import Automaton, RatkernError, Transducer
from ratkern.automata import compose, invert, symbols, union
from ratkern.automata.semiring import SEMIRINGS, plus, star, times


@pytest.mark.parametrize("name", SEMIRINGS)
def test_semiring_axioms(name):
    ring, rng = SEMIRINGS[name], random.Random(0)
    weights = [ring.zero, ring.one, *(naive.random_weight(rng, name, 0.9) for _ in range(5))]
    add, mul = (lambda a, b: plus(ring.code, a, b)), (lambda a, b: times(ring.code, a, b))
    for a, b, c in itertools.product(weights, repeat=3):
        assert add(a, b) == add(b, a) == pytest.approx(naive.RINGS[name][0](a, b))
        assert add(add(a, b), c) == pytest.approx(add(a, add(b, c)))
        assert mul(mul(a, b), c) == pytest.approx(mul(a, mul(b, c)))
        assert mul(a, add(b, c)) == pytest.approx(add(mul(a, b), mul(a, c)))
        assert mul(add(b, c), a) == pytest.approx(add(mul(b, a), mul(c, a)))
        assert (add(a, ring.zero), mul(a, ring.one), mul(a, ring.zero)) == (a, a, ring.zero)
    for a in weights[2:]:
        assert star(ring.code, a) == pytest.approx(add(ring.one, mul(a, star(ring.code, a))))


@pytest.mark.parametrize("semiring", SEMIRINGS)
def test_repr_is_exact_literals_and_machines_are_values(semiring):
    arguments = naive.random_machine(random.Random(1), semiring, labels=("<eps>", "#", "'", None))
    arguments["arcs"].append((0, 5, "z", "z", SEMIRINGS[semiring].zero))
    machine = Transducer(**arguments)
    call = ast.parse(repr(machine), mode="eval").body
    again = Transducer(**{k.arg: ast.literal_eval(k.value) for k in call.keywords})
    copy = pickle.loads(pickle.dumps(machine))
    assert machine == again == copy != invert(machine)
    assert hash(machine) == hash(again)
    assert not copy.weights.flags.writeable
    with pytest.raises(AttributeError):
        machine.semiring = "real"


def test_a_shared_table_is_indexed_once(monkeypatch):
    table, sizes, index = tuple(f"w{i}" for i in range(1000)), [], symbols._index
    monkeypatch.setattr(symbols, "_index", lambda s: sizes.append(len(s)) or index(s))
    shape = {"sources": [0], "targets": [1], "initial": [1, 0], "final": [0, 1]}
    machines = [Automaton.from_arrays(symbols=table, inputs=[i], **shape) for i in range(50)]
    assert compose(union(*machines), machines[7]).symbols is table
    assert (machines[7](["w7"]), machines[7](["w8"])) == (1, 0)
    assert sizes.count(1000) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"arcs": [(0, 1, "a")]}, r"arcs\[0\]: expected"),
        ({"arcs": [(0, 1, "a", 0.5)]}, "a label is a string"),
        ({"arcs": [(0, -1, "a", "a")]}, "whole number"),
        ({"arcs": [(0, 10**12, "a", "a")]}, "limit"),
        ({"arcs": [(0, 1, "a", "a", math.nan)]}, "finite"),
        ({"arcs": [(0, 1, "a", "a", -math.inf)], "semiring": "log"}, "above -inf"),
        ({"arcs": [(0, 1, "a", "a", 0.5)], "semiring": "boolean"}, "0 or 1"),
        ({"semiring": "probability"}, "semiring must be"),
        ({"states": 1}, "state 1 is used"),
    ],
)
def test_bad_literals_are_refused(arguments, message):
    with pytest.raises(RatkernError, match=message):
        Transducer(**arguments, final=[1])


@pytest.mark.parametrize(
    "fault",
    [
        {"targets": [2]},
        {"sources": [-1]},
        {"inputs": [2]},
        {"inputs": [0.5]},
        {"inputs": np.array([2**32])},
        {"outputs": [1]},
        {"weights": [1, 1]},
        {"final": [1]},
        {"symbols": ("a", "a")},
    ],
)
def test_bad_arrays_are_refused(fault):
    good = {"symbols": "ab", "sources": [0], "targets": [1], "inputs": [0]}
    with pytest.raises(RatkernError):
        Automaton.from_arrays(**good | {"initial": [1, 0], "final": [0, 1]} | fault)
