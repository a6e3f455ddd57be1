"""Rational and Factored: every route against composition, and against the listed paths."""

import pickle
import random

import numpy as np
import pytest
from naive import automata as naive
from numpy.testing import assert_allclose

import ratkern as rk
from ratkern import automata as fa
from ratkern.automata.machine import replaced
from ratkern.compute.dynamic.networks import network_of
from ratkern.compute.dynamic.sweeps import schedule_of
from ratkern.kernels.items import Items
from ratkern.kernels.planning.planner import run
from ratkern.kernels.transducer.factorisation import factorize

pytestmark = pytest.mark.filterwarnings("ignore:the transducer has no arc")

SHORT = naive.strings("ab", 2)
STRINGS = [*SHORT, "abc", "aabab", "bbabaab"]
COIN = rk.Automaton([(0, 0, "a", 0.25), (0, 0, "b", 0.25)], final={0: 0.5})


def by_each_route(kernel, X):
    """The matrix by every route, with the diagonal checked against it."""
    items, matrices = Items.of(X), {}
    both = items if kernel.is_symmetric else items + items
    for route in kernel.routes(items):
        matrix = run(route, both, None if kernel.is_symmetric else len(X), 1)
        assert_allclose(route.bind(items).diagonal().floats(), matrix.diagonal(), atol=1e-12)
        matrices[route.name] = matrix
    return matrices


def random_automaton(rng, semiring, cyclic):
    parts = naive.random_machine(rng, semiring, cyclic=cyclic)
    return fa.project(rk.Transducer(**parts), "input")


@pytest.mark.parametrize("semiring", ["real", "log", "tropical", "boolean"])
def test_strings_get_the_sum_of_their_paths(semiring):
    rng = random.Random(semiring)
    for _ in range(6):
        parts = naive.random_machine(rng, semiring, arcs=9)
        listed = naive.relation(parts)
        squared = naive.compose(semiring, listed, {(z, x): w for (x, z), w in listed.items()})
        for kind, values in (rk.Rational, listed), (rk.Factored, squared):
            zero = naive.RINGS[semiring][2]
            expected = np.array([[values.get((x, y), zero) for y in SHORT] for x in SHORT])
            for matrix in by_each_route(kind(rk.Transducer(**parts)), SHORT).values():
                wanted = np.exp(-expected) if semiring == "log" else expected
                assert_allclose(matrix, wanted, atol=1e-12)


@pytest.mark.parametrize("semiring", ["real", "tropical"])
@pytest.mark.parametrize("kind", [rk.Rational, rk.Factored])
def test_the_lanes_equal_composition_for_cyclic_transducers(semiring, kind):
    rng, shapes = random.Random(1), set()
    for _ in range(14):
        states = rng.randint(1, 4)
        parts = naive.random_machine(rng, semiring, states=states, arcs=12, cyclic=True)
        # Skips of equal weight, as real kernels have, take other turns in the schedule.
        parts["arcs"] += [(0, 0, a, None, 0.1) for a in "abc" * rng.randint(0, 1)]
        kernel = kind(rk.Transducer(**parts))
        matrices = by_each_route(kernel, STRINGS[:2] + STRINGS[-5:])
        assert_allclose(matrices["dynamic programme"], matrices["composition"], atol=1e-13)
        shapes.add(schedule_of(network_of(kernel.transducer(), tuple("abc"))).one_column)
    assert shapes == {True, False}


@pytest.mark.parametrize(
    "kernel",
    [
        rk.NGram(3, min_n=1, boundaries=True),
        rk.GappyNGram(3, 0.6),
        rk.Mismatch(2, 1, "abc"),
        rk.GappedKmer(3, 2),
        rk.Subsequence(decay=0.7),
        rk.WeightedDegree(2),
        rk.NGram(1) + 3 * (rk.NGram(1) + rk.GappyNGram(2, 0.5)),
    ],
    ids=repr,
)
def test_built_in_kernels_passed_as_transducers(kernel):
    expected = kernel(STRINGS)
    for own in rk.Rational(kernel.transducer("abc")), rk.Factored(factorize(kernel, "abc")):
        for matrix in by_each_route(own, STRINGS).values():
            assert_allclose(matrix, expected, atol=1e-12)


def test_the_twins_of_the_epsilon_filter_share_a_sweep():
    machine = rk.GappyNGram(3).transducer("ab")
    assert (machine.num_states, schedule_of(network_of(machine, ("a", "b"))).sweeps.shape[1]) == (
        8,
        4,
    )


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("semiring", ["real", "tropical"])
def test_automata(semiring, cyclic):
    rng, seen = random.Random(2), set()
    for trial in range(6):
        X = [*(random_automaton(rng, semiring, cyclic) for _ in range(3)), "ab"]
        machine = rk.Transducer(**naive.random_machine(rng, semiring, cyclic=trial % 2 == 0))
        automata = [*X[:3], rk.Automaton.from_string("ab", semiring=semiring)]
        for kernel in rk.Rational(machine), rk.Factored(machine):
            T = kernel.transducer()
            expected = [[fa.total_weight(fa.compose(a, T, b)) for b in automata] for a in automata]
            for name, matrix in by_each_route(kernel, X).items():
                assert_allclose(matrix, expected, atol=1e-12)
                seen.add(name)
    assert ("features" in seen) == (semiring == "real")


def test_features_of_strings_and_of_a_cyclic_automaton():
    kernel = rk.Factored(factorize(rk.NGram(2), "ab"))
    matrix, names = kernel.features(["abab", COIN, ""])
    assert names == ["aa", "ab", "ba", "bb"]
    assert_allclose(matrix.toarray(), [[0, 2, 1, 0], [1 / 8] * 4, [0] * 4])
    endless = rk.Factored(factorize(rk.Subsequence(), "ab"))
    assert endless.features(["ab"])[1] == ["a", "ab", "b", "ε"]
    with pytest.raises(rk.RatkernError, match="no finite list"):
        endless.features([COIN])


def test_many_tokens_and_batches():
    rng = random.Random(3)
    words = [f"w{i}" for i in range(70)]
    X = [rng.choices(words, k=rng.randrange(12)) for _ in range(40)]
    kernel = rk.GappyNGram(2, min_n=1)
    assert_allclose(rk.Rational(kernel.transducer(words))(X), kernel(X))


def test_an_asymmetric_matrix_is_not_mirrored():
    prefixes = rk.Transducer([(0, 0, "a", "a"), (0, 1, None, "a"), (1, 1, None, "a")], final=[0, 1])
    X = ["a" * length for length in range(40)]
    assert_allclose(rk.Rational(prefixes)(X), np.triu(np.ones((40, 40))))
    assert_allclose(rk.Rational(prefixes)(X, X[:2]), np.triu(np.ones((40, 2))))


@pytest.mark.parametrize("scale", [1e-3, 1e3, -1e-3])
def test_values_beyond_a_double_normalise_correctly(scale):
    factor = factorize(rk.NGram(2), "ab")
    kernel = rk.Factored(replaced(factor, weights=factor.weights * scale))
    rng = random.Random(4)
    X = ["".join(rng.choices("ab", k=length)) for length in (300, 200, 250)]
    for sample in X, [x[:60] for x in X[:2]]:
        assert_allclose(rk.Normalized(kernel)(sample), rk.Normalized(rk.NGram(2))(sample))


def test_a_path_that_underflows_and_then_recovers():
    dipping = [(0, 0, "a", None, 0.01), (0, 0, "b", None, 100)]
    steady = [(1, 1, "a", None), (1, 1, "b", None)]
    kernel = rk.Rational(rk.Transducer(dipping + steady, initial=[0, 1], final=[0, 1]))
    assert_allclose(kernel(["a" * 200 + "b" * 200], [""]), [[2]])


def test_extreme_weights_and_empty_machines():
    huge = rk.Rational(rk.Transducer([(0, 0, "a", "a", 1e150)], final=[0]))
    for matrix in by_each_route(huge, ["a", "aa"]).values():
        assert_allclose(matrix, [[1e150, 0], [0, 1e300]])
    for kind in rk.Rational, rk.Factored:
        for matrix in by_each_route(kind(rk.Transducer(final=[])), ["", "a"]).values():
            assert not matrix.any()
        assert kind(COIN)([]).shape == (0, 0)
        assert_allclose(kind(rk.Transducer(final=[0]))([""] * 40), 1)


def test_divergence_and_mixed_semirings_are_errors():
    endless = rk.Factored(rk.Transducer([(0, 0, None, "a")], final=[0]))
    with pytest.raises(rk.RatkernError, match="diverges"):
        endless([""])
    assert_allclose(rk.Factored(rk.Transducer([(0, 0, None, "a", 0.5)], final=[0]))([""]), 4 / 3)
    with pytest.raises(rk.RatkernError, match=r"tropical.*real"):
        rk.Rational(COIN)([fa.convert(COIN, "tropical")])
    with pytest.raises(rk.RatkernError, match="expected a Transducer"):
        rk.Rational(3)


def test_symbols_without_an_arc_are_named():
    with pytest.warns(rk.RatkernWarning, match="no arc for 'A', 'B'"):
        rk.Factored(COIN)(["AB", "ab"])


def test_they_are_values():
    kernel = rk.Factored(COIN)
    kernel(["ab"])
    assert pickle.loads(pickle.dumps(kernel)) == kernel != rk.Rational(COIN)
    other = rk.Automaton.from_string("ab")
    assert kernel.set_params(transducer=other)(["ab"]) == 1
    assert repr(kernel) == f"Factored({other!r})"


def test_factorising_needs_negative_weights_on_a_ring():
    names = ["", "a", "b", "ab", "abb"]
    ring = 7 * np.eye(5) + 4 * (np.roll(np.eye(5), 1, 0) + np.roll(np.eye(5), -1, 0))
    factor = factorize(relating(names, ring))
    assert_allclose(rk.Factored(factor)(names), ring, atol=1e-12)
    assert factor.weights.min() < 0
    assert not rk.Factored(factor)(["ba"], names).any()


def relating(names, matrix):
    def pair(x, y, weight):
        arcs = [(i, i + 1, a, None) for i, a in enumerate(x)]
        arcs += [(i, i + 1, None, b) for i, b in enumerate(y, len(x))]
        return rk.Transducer(arcs, final={len(arcs): weight})

    return fa.union(*(pair(names[i], names[j], w) for (i, j), w in np.ndenumerate(matrix)))


def test_factorising_finds_the_rank_whatever_the_scales():
    vectors = np.random.default_rng(0).normal(size=(7, 3)) * np.logspace(-9, 9, 7)[:, None]
    factor = factorize(rk.Rational(relating(SHORT, vectors @ vectors.T)))
    assert len(fa.project(factor, "output").alphabet) == 3
    assert_allclose(rk.Factored(factor)(SHORT), vectors @ vectors.T, rtol=1e-9)


@pytest.mark.parametrize(
    ("machine", "message"),
    [
        (relating("ab", np.array([[1.0, 2], [0, 1]])), "not symmetric"),
        (relating("ab", np.array([[1.0, 2], [2, 1]])), "eigenvalue -1"),
        (relating("ab", np.array([[0.0, 1], [1, 0]])), "not positive definite"),
        (COIN, "cycles"),
        (
            rk.Automaton([(i, i + 1, a) for i in range(30) for a in "ab"], final=[30]),
            "more than 2,000 strings",
        ),
        (fa.convert(COIN, "tropical"), "tropical"),
    ],
    ids=range(6),
)
def test_what_cannot_be_factorised(machine, message):
    with pytest.raises(rk.RatkernError, match=message):
        factorize(machine)


@pytest.mark.parametrize("kernel", [rk.NGram(2), rk.NGram(2, boundaries=True), rk.Subsequence()])
def test_a_built_in_kernel_is_not_factorised_over_no_symbols(kernel):
    with pytest.raises(rk.RatkernError, match="give the symbols"):
        factorize(kernel)
