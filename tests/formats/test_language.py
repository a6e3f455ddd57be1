import pytest

import ratkern as rk
from ratkern.formats.language import read_language, write_language
from ratkern.languages import BudgetError, from_ideals, from_regex

AWKWARD = ["0", "0.0", "a,b", "a b", 'say "x"', "ε", "x/y", "&amp;", "<b>", "é", "--", "inf"]


@pytest.fixture
def read(tmp_path):
    def run(text, **options):
        (tmp_path / "machine").write_text(text, encoding="utf-8")
        return read_language(tmp_path / "machine", **options)

    return run


@pytest.mark.filterwarnings("ignore:AALpy will misread")
@pytest.mark.parametrize("suffix", ["att", "dot"])
@pytest.mark.parametrize(
    "make",
    [
        lambda: from_regex("(01)*"),
        lambda: from_regex("a+", "abc"),
        lambda: from_regex(""),
        lambda: from_ideals("!ε"),
        lambda: from_ideals("open close & !error"),
        lambda: rk.Automaton([(0, 1, symbol) for symbol in AWKWARD], final=[1]),
    ],
)
def test_what_is_written_reads_back(make, suffix, tmp_path):
    write_language(language := make(), path := tmp_path / f"language.{suffix}")
    assert rk.automata.equivalent(read_language(path), language)
    assert read_language(path).alphabet == tuple(sorted(language.alphabet))


def test_att_is_written_as_openfst_prints_it(tmp_path):
    write_language(from_regex("0*"), tmp_path / "zeros.att")
    assert (tmp_path / "zeros.att").read_text() == "0\t0\t0\t0\n0\n"


@pytest.mark.parametrize("pattern", ["(01)*", "a*b?c", "[ab]*"])
def test_aalpy_loads_our_dot_and_we_load_its(pattern, tmp_path):
    files = pytest.importorskip("aalpy.utils")
    write_language(language := from_regex(pattern), tmp_path / "ours.dot")
    theirs = files.load_automaton_from_file(tmp_path / "ours.dot", "dfa")
    assert theirs.size == language.num_states
    files.save_automaton_to_file(theirs, tmp_path / "theirs")
    assert read_language(tmp_path / "theirs.dot") == language


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("5 2 a\n2 2 b\n2\n", "ab*"),
        ("0 1 a a\n0 2 a a\n2 1 <eps> <eps>\n2 2 b b\n1\n", "ab*"),
        ("0 1 a a 0.000\n1 1 b b 2.5\n0 1 b b Infinity\n1 0.000\n", "ab*"),
        ("0 1 a 3\n1 1 b 0\n1\n", "ab*"),
        ("0 1 1 1\n1 1 2 2\n1\n", "12*"),
        ("0 1 0\n0 0 1\n1 0 0\n1 1 1\n0\n", "1*(01*01*)*"),
        ("0 1 0 0\n1 2 @0@ @0@\n2\n", "0"),
        ('digraph { 0 [style=bold]; 1 [shape=doublecircle]; 0 -> 1 [label="a:a"] }', "a"),
        ('digraph { init -> p; node [peripheries=2]; p -> q [label="a, b\\nc"] }', "[abc]"),
        ('digraph { "" -> p; q [shape=doublecircle]; p -> q [label=ε]; q -> p [label=a] }', "a*"),
        ("digraph { s [shape=point]; s -> p; p [shape=doublecircle]; p -> p [label=<a>] }", "a*"),
    ],
)
def test_dialects(read, text, pattern):
    assert rk.automata.equivalent(read(text), from_regex(pattern))


def test_the_alphabet_settles_a_doubtful_zero(read):
    with pytest.raises(rk.RatkernError, match="label 0 may be a symbol or mean ε"):
        read("0 1 0\n1 2 1\n2\n")
    assert read("0 1 0\n1 2 1\n2\n", alphabet="01") == from_regex("01")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("0 1 a b\n1\n", "transducer"),
        ("0 1 1 2\n1\n", "ratkern fst convert"),
        ("0 1 z\n1\n", "'z', which is not in the alphabet"),
        ("digraph { p -> q [label=a] }", "no state is marked as the start"),
        ('digraph { start -> p; p [shape=doublecircle]; p -> p [label="a/1"] }', "an output"),
        ("digraph { start -> p; p [shape=doublecircle]; p -> p }", "has no label"),
        ("digraph {\n p -> [label=a] }", "line 2: expected a name"),
        ("digraph { {p q} [shape=doublecircle] }", "inside the braces"),
        ("digraph { p -> 1a }", "expected a name or a quoted text, not '1a"),
        ("graph { p -- q }", "expected 'digraph'"),
    ],
)
def test_refusals_name_the_file(read, text, message):
    with pytest.raises(rk.RatkernError, match=f"machine: .*{message}"):
        read(text, alphabet="ab12")


def test_determinising_keeps_to_the_budget(read):
    arcs = ["0 0 a", "0 0 b", "0 1 a", *(f"{q} {q + 1} {s}" for q in range(1, 40) for s in "ab")]
    with pytest.raises(rk.RatkernError, match="more than 500 states; raise the budget"):
        read("\n".join([*arcs, "40"]), budget=500)
    with pytest.raises(BudgetError):
        read_language("regex:[ab]*a[ab]{40}", budget=500)


def test_a_model_without_an_automaton(tmp_path):
    rk.save(rk.RationalSVC(rk.NGram(n=1)).fit(["a", "b"], [0, 1]), tmp_path / "plain.model")
    with pytest.raises(rk.RatkernError, match="RationalSVC has no automaton"):
        read_language(tmp_path / "plain.model")


@pytest.mark.parametrize(
    ("name", "count", "labels"),
    [
        ("abbadingo/simple_train.a", 7, {"0", "1"}),
        ("abbadingo/generated_train.a", 607, {"0", "1"}),
        ("stamina/16_training.txt", 810, {"+", "-"}),
        ("stamina/16_test.txt", 1500, set()),
    ],
)
def test_public_samples(shared, name, count, labels):
    data = rk.read(shared / "data/formats" / name)
    assert (len(data), set(data.labels or ())) == (count, labels)
    assert {symbol for item in data.items for symbol in item} == {"0", "1"}
