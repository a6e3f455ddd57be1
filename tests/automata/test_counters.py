import json
import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive.strings import occurrences, windows

import ratkern as rk
from ratkern.automata import compose, invert, union
from ratkern.automata.counters import expected_count, pattern_counter
from ratkern.automata.subsequences import (
    all_subsequences,
    distinct_subsequences,
    subsequence_automaton,
)

WORDS = ["".join(word) for size in range(4) for word in product("abc", repeat=size)]


@given(st.text("ab", max_size=9), st.text("ab", min_size=1, max_size=4), st.integers(1, 4))
def test_the_counter_gives_a_power_of_the_count(text, pattern, order):
    count = windows(text, len(pattern)).count(tuple(pattern))
    assert pattern_counter(pattern, "ab", order=order)(text, pattern) == count**order


@pytest.mark.parametrize("pattern", ["a|a", "ab*", "a.a", "b?"])
@pytest.mark.parametrize("order", [1, 2, 3])
def test_moments_of_a_regular_expression(pattern, order):
    weights = {"ababa": 0.5, "abb": 0.3, "": 0.2}
    automaton = union(*(rk.Automaton.from_string(x, weight=w) for x, w in weights.items()))

    def count(x):
        spans = [x[i:j] for i in range(len(x) + 1) for j in range(i, len(x) + 1)]
        return sum(bool(re.fullmatch(pattern, span)) for span in spans)

    expected = sum(weight * count(x) ** order for x, weight in weights.items())
    assert expected_count(automaton, pattern, regex=True, order=order) == pytest.approx(expected)


def test_tokens_as_a_pattern():
    automaton = rk.Automaton.from_string(["no", "no", "no"], weight=0.5)
    assert expected_count(automaton, ["no", "no"], order=2) == 2
    assert expected_count(automaton, ["yes"]) == 0


def test_reference_moments(shared):
    rows = json.loads((shared / "values.json").read_text())
    rows = [row for row in rows if row["kernel"] == "count_moment"]
    assert len(rows) == 4
    for row in rows:
        automaton = rk.Automaton.from_string(row["x"])
        assert expected_count(automaton, row["y"], order=row["parameters"]["m"]) == int(
            row["value"]
        )


@pytest.mark.parametrize("text", ["", "abcab", "aabba", "cacac"])
def test_the_subsequence_machines(text):
    embeddings = ["".join(u) for u, _ in occurrences(text, range(4))]
    every = all_subsequences("abc")
    guessing, derived = (distinct_subsequences("abc", by_difference=way) for way in (False, True))
    automaton = subsequence_automaton(text)
    for word in WORDS:
        assert every(text, word) == embeddings.count(word)
        assert (
            guessing(text, word) == derived(text, word) == automaton(word) == (word in embeddings)
        )


def test_the_sizes_of_the_subsequence_machines():
    guessing = distinct_subsequences("abcd")
    assert (guessing.num_states, guessing.num_arcs) == (6, 40)
    assert distinct_subsequences("abcd", by_difference=True).num_states == 2**4
    # The published bound of (|x| - 1)|Σ| arcs would allow two.
    assert subsequence_automaton("ab").num_arcs == 3
    assert compose(guessing, invert(guessing))("abc", "acbc") == 8


def test_an_expression_may_name_symbols_that_the_automaton_lacks():
    word = rk.Automaton.from_string("aab")
    counts = [expected_count(word, each, regex=True) for each in ("a|c", "c+", "[^c]", "a.")]
    assert counts == [2, 0, 3, 2]


def test_the_order_may_be_a_numpy_integer():
    word = rk.Automaton.from_string("aab")
    assert expected_count(word, "a", order=np.int64(40)) == 2.0**40
