"""What holds for every kernel: the built-in ones, which are found here, and the manual's."""

import copy
import dataclasses
import inspect
import pickle
import random
import re
import sys
import types
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import ratkern as rk
from ratkern.compute.scheduling import tiles
from ratkern.kernels.items import Items
from ratkern.kernels.planning.planner import run

BIGRAMS = rk.factorize(rk.NGram(2), "ACGT")
# A kernel is made from these, for each parameter that has no default.
ARGUMENTS = {
    "n": 2,
    "k": 3,
    "window": 5,
    "mismatches": 1,
    "degree": 3,
    "scale": 0.5,
    "alphabet": "ACGT",
    "kernel": 0.1 * rk.NGram(1),
    "k1": rk.NGram(1),
    "k2": rk.NGram(2),
    "transducer": BIGRAMS,
}
# Where the defaults are too slow for these items, or not enough.
OPTIONS = {"Universal": {"max_states": 2}, "Mismatch": {"alphabet": "dna"}}


# These take a string for other than its letters, and are held to the contract in their own tests.
APART = {"Spelled", "Vectors"}


def built_in():
    for name in sorted({*rk.__all__} - APART):
        kind = getattr(rk, name)
        if inspect.isclass(kind) and issubclass(kind, rk.Kernel) and kind is not rk.Kernel:
            needed = [
                each.name
                for each in inspect.signature(kind).parameters.values()
                if each.default is each.empty and each.kind is not each.VAR_KEYWORD
            ]
            yield kind(**{each: ARGUMENTS[each] for each in needed} | OPTIONS.get(name, {}))


def from_the_manual():
    page = (Path(__file__).parents[2] / "docs/own-kernels.md").read_text("utf-8")
    manual = sys.modules["own_kernels"] = types.ModuleType("own_kernels")
    for example in re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        assert len(example.splitlines()) < 25
        exec(example.rpartition("\n\n\n")[0], vars(manual))
    return [manual.Hamming(), manual.SkipPairs(), manual.CommonPrefix()]


OWN = from_the_manual()
VARIANTS = [
    rk.NGram(3),
    rk.NGram(3, min_n=1, boundaries=True, power=0.5),
    rk.GappyNGram(3, 0.5),
    rk.Mismatch(4, 1, "dna"),
    rk.GappedKmer(6, 4, 2, weights="estimated", both_strands=True),
    rk.GappedKmer(4, 2, alphabet="protein-groups"),
    rk.WeightedDegree(4),
    rk.Rescaled(rk.NGram(2), 0.5),
    rk.NGram(1) + 0.5 * (rk.NGram(2) + rk.WeightedDegree(2)),
    rk.NGram(1) * (rk.NGram(2) + rk.NGram(3)),
    rk.Gaussian(rk.Normalized(rk.NGram(2)), 0.7),
    rk.Normalized(rk.Subsequence()),
]
KERNELS = [*built_in(), *VARIANTS, *OWN, rk.Normalized(OWN[0] + 2 * OWN[1]) * OWN[2]]
each_kernel = pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: f"{kernel!r:.70}")
RNG = random.Random(0)
X = ["", "A", *("".join(RNG.choices("ACGT", k=RNG.randint(5, 30))) for _ in range(70))]


@each_kernel
def test_a_value_does_not_depend_on_the_rest_of_the_call(kernel):
    gram = kernel(X)
    assert gram.dtype == np.float64
    assert np.isfinite(gram).all()
    assert (gram == gram.T).all() or not kernel.is_symmetric
    assert_allclose(kernel.diag(X), gram.diagonal(), rtol=1e-11)
    assert_allclose(kernel(X[:40], X[30:]), gram[:40, 30:], rtol=1e-11)
    assert_allclose(kernel(X, X[5:6]), gram[:, 5:6], rtol=1e-11)
    assert_allclose(kernel([list(X[7])], [X[9]]), gram[7, 9], rtol=1e-11)
    assert kernel([], X).shape == (0, len(X))


@each_kernel
def test_tiles_and_threads_change_nothing(kernel, monkeypatch):
    whole = kernel(X)
    monkeypatch.setattr(tiles, "_SECONDS_PER_TILE", 1e-12)
    tiled = kernel(X, n_jobs=1)
    assert_allclose(tiled, whole, rtol=1e-11)
    assert (kernel(X, n_jobs=3) == tiled).all()
    assert_allclose(kernel(X[:40], X, n_jobs=3), whole[:40], rtol=1e-11)


@each_kernel
def test_a_kernel_is_a_value(kernel):
    before = copy.deepcopy(kernel)
    kernel(X[:9])
    assert clone(kernel) == pickle.loads(pickle.dumps(kernel)) == kernel == before
    assert hash(kernel) == hash(before)
    if not any(type(own).__name__ in repr(kernel) for own in OWN):
        assert rk.parse_kernel(repr(kernel)) == kernel


@each_kernel
def test_a_kernel_is_what_it_says(kernel):
    items = X[2:12]
    gram = kernel(items)
    assert not kernel.is_definite or rk.definiteness(gram).positive_definite
    assert kernel.pair(items[0], items[1]) == pytest.approx(gram[0, 1], rel=1e-11)
    if kernel.feature_cost(Items.of(items)):
        features = kernel.features(items)[0]
        assert_allclose((features @ features.T).toarray(), gram, rtol=1e-10)


@pytest.mark.parametrize("kernel", OWN, ids=repr)
def test_a_kernel_of_ones_own_trains_as_its_matrix_does(kernel):
    items, labels = [x[:6] for x in X if len(x) > 5], [x[0] in "AC" for x in X if len(x) > 5]
    ((name, value),) = kernel.get_params().items()
    search = GridSearchCV(rk.RationalSVC(kernel), {f"kernel__{name}": [value, 1]}, cv=2)
    model = pickle.loads(pickle.dumps(search.fit(items, labels).best_estimator_))
    gram = rk.Normalized(model.kernel)(items)
    expected = SVC(kernel="precomputed").fit(gram, labels).decision_function(gram)
    assert_allclose(model.decision_function(items), expected, atol=3e-3)
    (why,) = rk.explain(model, items[:1])
    assert why.base + why.contributions.sum() == pytest.approx(why.score)
    assert type(rk.tune(items, labels, kernels=[kernel]).model.kernel) is type(kernel)


@pytest.mark.parametrize("options", [{}, {"frozen": True}, {"slots": True}])
def test_any_dataclass_serves_and_arrays_may_be_parameters(options):
    @dataclasses.dataclass(**options)
    class Lengths(rk.Kernel):
        weights: np.ndarray

        def vectors(self, X):
            return [self.weights * len(x) for x in X]

    # These two print alike, and must not share their norms.
    a, b = Lengths(np.ones(2000)), Lengths(np.where(np.arange(2000) == 999, 50.0, 1))
    assert a == clone(a) != b
    model = rk.RationalSVC(rk.Normalized(a) + rk.Normalized(b), normalize=False)
    model.fit(["a", "", "bb"], [1, 0, 1])
    assert_allclose(model.decision_function(["ccc", "c"]), 1, atol=1e-2)
    assert clone(a).set_params(weights=b.weights) == b


def own(**members):
    return type("Mine", (rk.Kernel,), members)()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: own(), "must define transducer"),
        (lambda: own(pair=lambda self, x, y: None), "finite number, not None"),
        (lambda: own(pair=lambda self, x, y: np.nan), "item 0 .* finite number"),
        (lambda: own(vectors=lambda self, X: [1, 2]), r"shape \(2,\)"),
        (lambda: own(vectors=lambda self, X: [[1]]), r"shape \(1, 1\) for 2"),
        (lambda: own(vectors=lambda self, X: [[1], [np.inf]]), "item 1 .* not finite"),
        (lambda: own(transducer=lambda self, alphabet: None), "must give a Transducer"),
        (lambda: own(__annotations__={"gram": int}), "every kernel has a 'gram'"),
        (lambda: own(__init__=lambda self: None, pair=max).get_params(), "@dataclass"),
    ],
)
def test_mistakes_in_a_kernel_of_ones_own_are_named(call, cause):
    with pytest.raises(rk.RatkernError, match=cause):
        call()(["a", "b"])


def test_a_log_transducer_of_ones_own_sums_its_paths():
    arcs = [(0, 1, "a", "b", np.log(2)), (0, 1, "a", "b", np.log(4))]
    kernel = own(transducer=lambda self, alphabet: rk.Transducer(arcs, final=[1], semiring="log"))
    for route in kernel.routes(items := Items.of(["a", "b"])):
        assert run(route, items, 1)[0, 0] == pytest.approx(0.75)
    assert (2 * kernel).transducer("ab")("a", "b") == pytest.approx(1.5)


def test_algebra_is_value_by_value():
    a, b = rk.NGram(2), rk.GappyNGram(2, 0.5)
    A, B = a(X), b(X)
    assert_allclose((a + b)(X), A + B)
    assert_allclose((np.float64(2.5) * a)(X), 2.5 * A)
    assert_allclose((a * b)(X), A * B)
    own = A.diagonal()
    assert_allclose(rk.Gaussian(a, 0.1)(X), np.exp(-0.1 * (own[:, None] + own - 2 * A)))
    normalized = rk.Normalized(a)(X)
    assert not normalized[:2].any()
    assert_allclose(normalized[2:, 2:], A[2:, 2:] / np.sqrt(np.outer(own[2:], own[2:])))
    combined = rk.Normalized(a) + 2 * b
    features = combined.features(X)[0]
    assert_allclose((features @ features.T).toarray(), normalized + 2 * B)


def test_letters_are_neither_dropped_nor_confused():
    dna = rk.NGram(3, alphabet="dna")
    assert dna(["ACGNT", "acgat"], ["ACGAT"]).tolist() == [[1], [3]]
    assert dna(["ACGNT"], ["CGT"]) == 0
    assert rk.NGram(1)(["é"], ["è", "e\u0301"]).tolist() == [[0, 1]]
    assert dna(["AAAACCCC"], ["GGGGTTTT"]) == 0
    assert rk.NGram(3, both_strands=True)(["AAAACCCC"], ["GGGGTTTT"]) == 10


@pytest.mark.parametrize("kernel", VARIANTS[:5], ids=repr)
def test_nothing_is_cut_off_a_long_sequence(kernel):
    start = "".join(random.Random(1).choices("ACGT", k=4990))
    gram = rk.Normalized(kernel)([start + "A" * 10, start + "C" * 10])
    assert 0 < gram[0, 1] < 1 - 1e-9


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rk.NGram(3).set_params(m=2), "no parameter 'm'"),
        (lambda: rk.NGram(2.5), "whole number"),
        (lambda: rk.GappedKmer(5, 6), "k must be"),
        (lambda: rk.Mismatch(3, 1), "alphabet"),
        (lambda: -1 * rk.NGram(1), "factor"),
        (lambda: rk.NGram(1)("ACGT"), "list of items"),
        (lambda: rk.NGram(1)(["a", None]), "item 1"),
        (lambda: rk.Subsequence()(["ACGT" * 500]), "Normalized"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(rk.RatkernError, match=cause):
        call()
