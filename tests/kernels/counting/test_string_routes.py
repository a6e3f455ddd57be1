"""Every route of every string kernel against its naive twin."""

import json
import math
import random
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import strings as naive
from numpy.testing import assert_allclose

import ratkern as rk
from ratkern.compute.counts.gappy import searched_counts, table_counts
from ratkern.compute.data.trie import Trie
from ratkern.compute.windows.index import Blocking, IndexPlan
from ratkern.compute.windows.matching import WindowPlan
from ratkern.kernels.items import Items
from ratkern.kernels.planning.planner import run
from ratkern.kernels.terms import primal_scorer, terms_of, weight_tables_pay

TWINS = {
    rk.NGram: naive.ngram,
    rk.GappyNGram: naive.gappy,
    rk.Subsequence: naive.subsequence,
    rk.WeightedDegree: naive.weighted_degree,
    rk.Mismatch: partial(naive.mismatch, alphabet="ACGT"),
    rk.GappedKmer: naive.gapped_kmer,
}
ANY_SYMBOLS = [
    rk.NGram(1),
    rk.NGram(3),
    rk.NGram(4, min_n=2),
    rk.NGram(3, min_n=1, boundaries=True),
    rk.GappyNGram(1, 0.5),
    rk.GappyNGram(3, 0.3),
    rk.GappyNGram(4, 0.7, min_n=2, decay_per="gap"),
    rk.Subsequence(),
    rk.Subsequence(decay=0.6, distinct=False),
    rk.Subsequence(decay=0.6),
    rk.Subsequence(3, decay=0.8),
    rk.Subsequence(2, distinct=False),
    rk.WeightedDegree(3),
    rk.GappedKmer(4, 2),
    rk.GappedKmer(5, 2, mismatches=1),
]
POWERS = [rk.NGram(2, min_n=1, power=0.5), rk.NGram(3, min_n=1, power="1/n", boundaries=True)]
FIXED_ALPHABET = [
    rk.Mismatch(3, 1, "dna"),
    rk.Mismatch(3, 2, "dna"),
    rk.Mismatch(2, 0, "dna"),
    rk.GappedKmer(4, 2, weights="estimated"),
    rk.GappedKmer(4, 3, mismatches=4, weights="estimated"),
]


def twin(kernel):
    parameters = kernel.get_params()
    del parameters["alphabet"], parameters["both_strands"]
    # Shifts have a twin of their own.
    assert not parameters.pop("shift", 0)
    return partial(TWINS[type(kernel)], **parameters)


def check_every_route(kernel, X, expected):
    items, half = Items.of(X), len(X) // 2
    close = partial(assert_allclose, rtol=1e-11, atol=1e-13)
    for route in kernel.routes(items):
        close(run(route, items), expected, err_msg=route.name)
        close(run(route, items, half), expected[:half, half:], err_msg=route.name)
        close(route.bind(items).diagonal().floats(), expected.diagonal(), err_msg=route.name)
    if kernel.feature_cost(items):
        matrix, names = kernel.features(X)
        assert matrix.shape[1] == len(set(names))
        close((matrix @ matrix.T).toarray(), expected)
    coefficients = np.linspace(-1, 2, 2 * half).reshape(half, 2)
    if weight_tables_pay(terms := terms_of(kernel), support := Items.of(X[:half]), 2):
        scorer = primal_scorer(terms, support, coefficients)
        assert_allclose(scorer(items), expected[:, :half] @ coefficients, rtol=1e-9, atol=1e-9)


def matrix_of(function, X):
    return np.array([[function(x, y) for y in X] for x in X], float)


def collections(item):
    return st.lists(item, min_size=2, max_size=5)


@pytest.mark.parametrize("kernel", ANY_SYMBOLS + POWERS, ids=repr)
@settings(max_examples=15)
@given(
    collections(st.text("aé語😀\0", max_size=8))
    | collections(st.lists(st.sampled_from(["a", "ab", "b", ""]), max_size=7))
)
def test_characters_and_tokens(kernel, X):
    check_every_route(kernel, X, matrix_of(twin(kernel), X))


@pytest.mark.parametrize("both_strands", [False, True])
@pytest.mark.parametrize("kernel", ANY_SYMBOLS + FIXED_ALPHABET, ids=repr)
@settings(max_examples=10)
@given(collections(st.text("AACCGGTTacgtuN", max_size=8)))
def test_dna(kernel, both_strands, X):
    def value(x, y):
        x, y = naive.as_dna(x), naive.as_dna(y)
        if not both_strands:
            return twin(kernel)(x, y)
        xs, ys = [x, naive.reverse_complement(x)], [y, naive.reverse_complement(y)]
        return sum(twin(kernel)(a, b) for a in xs for b in ys) / 2

    on_dna = type(kernel)(**kernel.get_params() | {"alphabet": "dna", "both_strands": both_strands})
    check_every_route(on_dna, X, matrix_of(value, X))


def random_strings(count, lengths, letters="ACGT", seed=0):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=rng.randint(*lengths))) for _ in range(count)]


@pytest.mark.parametrize(
    ("kernel", "X"),
    [
        (rk.NGram(3, min_n=1), random_strings(70, (0, 12))),
        (rk.NGram(40, min_n=9), random_strings(4, (100, 150), "aaaaaaab")),
        (rk.NGram(70), random_strings(4, (100, 150), "a" * 60 + "bcdef")),
        (rk.GappyNGram(2, 0.9), random_strings(4, (30, 75))),
        (rk.Subsequence(2, distinct=False), random_strings(4, (30, 75))),
        (rk.Subsequence(2), random_strings(4, (30, 75), "abcdefghijklmnopqrstuvw")),
        (rk.Subsequence(), random_strings(40, (0, 5))),
        (rk.WeightedDegree(2), random_strings(2, (4200, 4300))),
        (rk.GappedKmer(3, 2), random_strings(70, (0, 9))),
        (rk.GappedKmer(3, 1), [*random_strings(1, (450, 450)), "AC", "A" * 40]),
        (rk.GappedKmer(2, 1), random_strings(6, (50, 60), [chr(300 + i) for i in range(400)])),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_past_one_batch_strip_or_piece(kernel, X):
    check_every_route(kernel, X, matrix_of(twin(kernel), X))


def test_window_routes_on_long_sequences():
    kernel = rk.GappedKmer(5, 4, both_strands=True)
    lengths = [27001, 5003, 299, 7]
    items = Items.of([random_strings(1, (n, n), "ACGT" * 9 + "N", seed=n)[0] for n in lengths])
    *others, features = kernel.routes(items)
    assert (len(others), features.name) == (3, "features")
    expected = run(features, items)
    for route in others:
        assert (run(route, items) == expected).all(), route.name
    assert (kernel.diag(items) == expected.diagonal()).all()
    matching = WindowPlan(kernel.strands(items), 5, kernel._weights)
    assert (matching.diagonal().floats() == expected.diagonal()).all()


@pytest.mark.parametrize(
    ("letters", "window"),
    [("a", 15), ("ab", 15), ("ab", 16), ("abcd", 11), ("abcde", 6), ("abc", 1)],
)
def test_window_matching_tallies_every_distance(letters, window):
    # The run of one letter fills a 16-bit tally twice over, and is cut into pieces.
    X = [*random_strings(3, (window, 70), letters), "a" * 790, letters]
    weights = np.random.default_rng(0).integers(1, 99, window + 1)
    windows = [
        np.array([[*x[i : i + window]] for i in range(len(x) - window + 1)], str).reshape(
            -1, window
        )
        for x in X
    ]
    distances = [[(x[:, None] != y).sum(axis=2) for y in windows] for x in windows]
    for kept in {window + 1, min(window, 4), min(window, 5)}:
        wanted = weights * (np.arange(window + 1) < kept)
        expected = np.array([[wanted[each].sum() for each in row] for row in distances])
        plan = WindowPlan([Items.of(X).sequences], window, weights[:kept])
        assert (plan.tile(slice(0, 2), slice(2, 5)).floats() == expected[:2, 2:]).all()
        assert (plan.diagonal().floats() == expected.diagonal()).all()


@pytest.mark.parametrize(
    ("letters", "window", "mismatches"), [("ab", 64, 2), ("ACGT", 32, 3), ("abcdefghi", 6, 4)]
)
def test_the_index_counts_each_pair_once_however_the_window_is_cut(letters, window, mismatches):
    rng = random.Random(0)
    (origin,) = random_strings(1, (window + 9,) * 2, letters)
    X = [
        "".join(rng.choice(letters) if rng.random() < 2 / window else c for c in origin)
        for _ in range(4)
    ]
    kernel = rk.GappedKmer(window, window - mismatches)
    expected = matrix_of(twin(kernel), X)
    assert expected[0, 1:].any()
    for blocks in range(mismatches + 1, min(window, 9) + 1):
        plan = IndexPlan(
            [Items.of(X).sequences], Blocking(window, mismatches, blocks), kernel._weights
        )
        assert (plan.tile(slice(0, 1), slice(1, 4)).floats() == expected[:1, 1:]).all()
        assert (plan.diagonal().floats() == expected.diagonal()).all()


@pytest.mark.parametrize("count", [table_counts, searched_counts])
@pytest.mark.parametrize("distinct", [False, True])
@given(collections(st.text("abc", max_size=7)))
def test_both_ways_of_counting_subsequences(count, distinct, X):
    matrix = count(
        Items.of(X).sequences, 0 if distinct else 2, 3, 1 if distinct else 0.5, distinct, Trie()
    )
    function = (
        partial(naive.subsequence, max_length=3)
        if distinct
        else partial(naive.gappy, n=3, decay=0.5, min_n=2, decay_per="gap")
    )
    assert_allclose((matrix @ matrix.T).toarray(), matrix_of(function, X))


def test_a_vocabulary_of_100000_words():
    words = [f"w{number}" for number in range(100_000)]
    X = [words, words[500:520], words[510:530] + words[500:506]]
    assert (rk.NGram(5)(X) == matrix_of(partial(naive.ngram, n=5), X)).all()
    short = [words[i : i + 8] for i in range(0, 100_000, 5)]
    for kernel in (
        rk.GappyNGram(2, 0.5),
        rk.Subsequence(),
        rk.GappedKmer(3, 2),
        rk.WeightedDegree(2),
    ):
        expected = [twin(kernel)(short[-2], y) for y in short[-4:]]
        assert_allclose(kernel([short[-2]], short)[0, -4:], expected)


def test_two_long_strings_take_linear_time_whatever_n():
    x, y = random_strings(2, (200_000, 200_000))
    kernel = rk.NGram(50_000, min_n=1000)
    assert kernel.best_route(Items.of([x, y]), 1).name == "suffix automaton"
    assert kernel([x], [y[:100] + "-" + x[7000:9000] + "-" + y[100:]])[0, 0] == 1001 * 1002 / 2


@pytest.mark.parametrize("distinct", [True, False])
def test_subsequences_beyond_the_range_of_a_double(distinct):
    head, tail = "abcdefgh" * 135, "stuvwxyz" * 140
    x, y = head + tail, tail + head
    xy, xx, yy = (naive.long_subsequence(a, b, distinct) for a, b in [(x, y), (x, x), (y, y)])
    assert xy > 2**1024
    kernel = rk.Subsequence(distinct=distinct)
    items = Items.of([x, y])
    value = kernel.best_route(items, 1).bind(items).tile(slice(0, 1), slice(1, 2))
    assert math.log2(value.mantissa[0, 0]) + value.exponent[0, 0] == pytest.approx(
        math.log2(xy), 1e-13
    )
    near = x[:-9] + "a"
    xn, nn = naive.long_subsequence(x, near, distinct), naive.long_subsequence(near, near, distinct)
    expected = [math.sqrt(Fraction(xn**2, xx * nn)), math.sqrt(Fraction(xy**2, xx * yy))]
    assert_allclose(rk.Normalized(kernel)([x], [near, y])[0], expected, rtol=1e-10, atol=1e-150)
    assert kernel([x], ["ab"])[0, 0] == naive.long_subsequence(x, "ab", distinct)
    with pytest.raises(rk.RatkernError, match="use Normalized"):
        kernel([x])


@pytest.mark.parametrize(
    "kernel",
    [k for k in ANY_SYMBOLS if hasattr(k, "_weighting") and k._weighting.longest],
    ids=repr,
)
def test_the_wide_loop_equals_the_twin(kernel):
    X = random_strings(5, (0, 8), "abc")
    items = Items.of(X)
    plan = kernel.routes(items)[0].bind(items)
    overflowing = lambda x, starts, *rest: np.full((len(starts), plan._loop.pace.lanes), np.inf)  # noqa: E731
    object.__setattr__(plan._loop, "loop", overflowing)
    assert_allclose(
        plan.tile(slice(0, 2), slice(2, 5)).floats(), matrix_of(twin(kernel), X)[:2, 2:]
    )


def test_lsgkm_default_weights():
    weights = rk.GappedKmer(11, 7, 3, weights="estimated")._weights
    assert_allclose(weights, [0.22000499, 0.06041188, 0.01331924, 0.00177483], atol=5e-9)


def test_reference_values(shared):
    kernels = {
        "distinct_subsequence": lambda p: rk.Subsequence(),
        "all_subsequences_with_multiplicity": lambda p: rk.Subsequence(distinct=False),
        "ngram": lambda p: rk.NGram(p["n"]),
        "gappy_ngram_span": lambda p: rk.GappyNGram(p["n"], Fraction(p["lambda"])),
        "gappy_ngram_per_gap": lambda p: rk.GappyNGram(
            p["n"], Fraction(p["lambda"]), decay_per="gap"
        ),
        "mismatch": lambda p: rk.Mismatch(p["k"], p["m"], p["alphabet"]),
    }
    rows = json.loads((shared / "values.json").read_text())
    rows = [row for row in rows if row["kernel"] in kernels and isinstance(row["x"], str)]
    assert len(rows) == 46
    for row in rows:
        kernel, items = kernels[row["kernel"]](row["parameters"]), Items.of([row["x"], row["y"]])
        for route in kernel.routes(items):
            assert run(route, items, 1)[0, 0] == pytest.approx(float(Fraction(row["value"])), 1e-13)


@pytest.mark.parametrize(
    "family",
    [
        lambda alphabet: rk.NGram(3, 1, alphabet=alphabet),
        lambda alphabet: rk.GappedKmer(6, 3, alphabet=alphabet),
        lambda alphabet: rk.Mismatch(3, 1, alphabet),
        lambda alphabet: rk.WeightedDegree(3, alphabet=alphabet),
    ],
)
def test_groups_of_residues_count_as_the_strings_translated(family):
    rng = np.random.default_rng(0)
    items = ["".join(rng.choice([*"ACDEFGHIKLMNPQRSTVWYX"], size)) for size in (5, 30, 31, 200)]
    to_groups = str.maketrans("VIMTYWDNQR", "LLLSFFEEEK")
    expected = family("LSFEKACGHP")([item.translate(to_groups) for item in items])
    np.testing.assert_allclose(family("protein-groups")([*map(str.lower, items)]), expected)
