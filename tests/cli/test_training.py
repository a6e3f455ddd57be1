import json
import shlex

import numpy as np
import pytest

import ratkern as rk


@pytest.fixture
def table(tmp_path):
    """Each caller says one thing three times. `kind` is random, and the others follow the text."""
    rng = np.random.default_rng(0)
    rows = ["text\tcaller\tkind\tamount\tletters"]
    for caller in range(30):
        text = "".join(rng.choice(list("abcdefgh"), 8))
        letters = ",".join(sorted(set(text) & set("abc"))) or ","
        rows += [f"{text}\tc{caller}\tk{caller % 2}\t{text.count('a') / 2}\t{letters}"] * 3
    path = tmp_path / "calls.tsv"
    path.write_text("\n".join(rows) + "\n")
    return path


@pytest.fixture
def train(cli, table):
    def run(column, *flags):
        columns = "--text-column", "text", "--label-column", column
        return cli("train", table, "--model", table.with_name("model"), *columns, *flags)

    return run


def figure(out, name):
    return float(next(row[1] for row in map(str.split, out.splitlines()) if row[:1] == [name]))


def test_the_printed_spec_trains_the_same_model(train, table):
    tuned = train("kind", "--tune", "--budget", 0.5)
    assert tuned.out.split()[:4] == ["auc", "items", "C", "kernel"]
    first = rk.load(table.with_name("model"))
    assert train("kind", *shlex.split(tuned.out.splitlines()[-1])).code == 0
    second = rk.load(table.with_name("model"))
    assert second.kernel_ == first.kernel_
    np.testing.assert_allclose(second.dual_coef_, first.dual_coef_)


def test_what_is_given_is_not_searched(train):
    tuned = train("kind", "--tune", "--kernel", "NGram(2)", "-C", 7, "--cv", 3)
    assert '--kernel "NGram(2)" -C 7\n' in tuned.out
    assert "chosen on these same items" in tuned.out


def test_groups_keep_a_caller_out_of_its_own_training_fold(train):
    flags = "--kernel", "NGram(4)", "--cv", 5
    assert figure(train("kind", *flags).out, "auc") > 0.95
    assert figure(train("kind", *flags, "--groups", "caller").out, "auc") < 0.75


def test_regression_from_training_to_evaluation(train, table, cli):
    flags = "--regression", "--epsilon", 0.01, "--kernel", "NGram(1)", "--no-normalize"
    assert figure(train("amount", *flags, "--tune", "--cv", 3).out, "mae") < 0.02
    assert json.loads(cli("evaluate", table.with_name("model"), table, "--json").out)["r2"] > 0.99


def test_an_epsilon_that_hides_every_label_is_reported(train):
    assert "within --epsilon" in train("amount", "--regression", "--epsilon", 50).err


def test_several_labels_from_training_to_prediction(train, table, cli):
    assert (
        "micro_f1"
        in train("letters", "--multilabel", "--tune", "--kernel", "NGram(1, power=0.1)").out
    )
    predicted = cli("predict", table.with_name("model"), table).out.splitlines()[1:]
    truth = table.read_text().splitlines()[1:]
    assert [row.split("\t")[1] for row in predicted] == [
        row.split("\t")[4].strip(",") for row in truth
    ]


def test_the_remedy_for_an_indefinite_kernel_reaches_the_model(train, table):
    flags = "--kernel", "SmithWaterman(match=2, mismatch=-1, gap_open=2)", "--tune"
    assert "clipped" in train("kind", *flags, "--indefinite", "clip").err
    assert rk.load(table.with_name("model")).indefinite == "clip"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--budget", 5], "time for --tune"),
        (["--tune", "--budget", -1], "seconds above 0"),
        (["--groups", "caller"], "shapes the folds"),
        (["--cv", 2, "--groups", "speaker"], "no column 'speaker'"),
        (["--regression", "--balanced"], "does not go with --regression"),
        (["--regression"], "not a number"),
        (["--epsilon", 1], "needs --regression"),
        (["--indefinite", "shift"], "warn, clip, map"),
    ],
)
def test_flags_that_do_not_fit_are_refused(train, table, flags, cause):
    finished = train("kind", *flags)
    assert (finished.code, cause in finished.err) == (1, True)
    assert not table.with_name("model").exists()
