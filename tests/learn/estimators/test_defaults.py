"""The look at the data, on made-up sets of each kind."""

import numpy as np
import pytest
from scipy.stats import spearmanr

import ratkern as rk
from ratkern.learn.estimators.defaults import default_kernel

RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
USUAL = rk.Normalized(default_kernel("dna"))


def with_site(places, length, site):
    rng = np.random.default_rng(0)
    noise = ("".join(rng.choice(list("ACGT"), length)) for _ in places)
    return [
        x if at < 0 else x[:at] + site + x[at + len(site) :]
        for x, at in zip(noise, places, strict=True)
    ]


def test_aligned_sequences_get_a_kernel_that_knows_position(caplog):
    X, y = with_site([5, 25] * 150, 40, "TATA"), [1, 0] * 150
    with caplog.at_level("INFO", "ratkern"):
        model = rk.RationalSVC().fit(X[:200], y[:200])
    assert "Chose a kernel for aligned sequences" in caplog.text
    assert model.score(X[200:], y[200:]) > 0.95
    again = rk.RationalSVC(rk.parse_kernel(repr(model.kernel_)), normalize=False)
    assert again.fit(X[:200], y[:200]).dual_coef_.tolist() == model.dual_coef_.tolist()
    (why,) = rk.explain(model, X[200:201])
    assert 5 <= why.contributions.argmax() < 9
    track = list(rk.scan(model, [X[1] + X[200] + X[3]], 40, 1))
    assert track[40].score == pytest.approx(why.score)


def test_a_site_that_may_lie_anywhere_keeps_the_usual_kernel():
    places = np.where(np.arange(400) % 2, np.random.default_rng(1).integers(0, 90, 400), -1)
    assert rk.RationalSVC().fit(with_site(places, 100, "TGACTCAG"), places < 0).kernel_ == USUAL


def test_peaks_whose_middle_matters_get_the_centre_weighted_kernel():
    rng, y = np.random.default_rng(1), np.arange(600) % 2
    places = np.where(
        y, rng.integers(120, 175, 600), rng.choice([*range(60), *range(235, 290)], 600)
    )
    lengths = rng.integers(0, 8, 600)
    X = [x[n : 300 - n] for x, n in zip(with_site(places, 300, "TGACTCAG"), lengths, strict=True)]
    assert "CentreWeighted" in repr(rk.RationalSVC().fit(X, y).kernel_)


def test_variants_of_one_parent_are_compared_by_their_changes():
    rng = np.random.default_rng(0)
    parent, tolerance = "".join(rng.choice(list(RESIDUES), 25)), rng.normal(0, 1, 25)
    changes = rng.permutation([(at, k) for at in range(25) for k in range(20)])[:250]
    X = [parent[:at] + RESIDUES[k] + parent[at + 1 :] for at, k in changes]
    y = np.array([tolerance[at] + (RESIDUES[k] in "ILMV") for at, k in changes])
    for model in rk.RationalSVR(), rk.RationalGP():
        assert f"parent='{parent}'" in repr(model.fit(X[:200], y[:200]).kernel_)
        assert spearmanr(model.predict(X[200:]), y[200:])[0] > 0.9


def test_a_property_of_molecules_may_grow_with_their_size(caplog):
    rng, groups = np.random.default_rng(0), {"C": 1, "C(=O)": -2, "c1ccccc1": 3, "N": -1}
    molecules = [rng.choice(list(groups), rng.integers(2, 9)) for _ in range(80)]
    y = [sum(map(groups.get, each)) / 4 for each in molecules]
    with caplog.at_level("INFO", "ratkern"):
        model = rk.RationalSVR().fit([*map("".join, molecules)], y)
    assert "SMILES" in caplog.text
    assert model.predict(["c1ccccc1" * 8])[0] == pytest.approx(6, abs=0.7)


def test_a_kernel_that_is_given_or_left_raw_is_not_questioned():
    X, y = with_site([5, 25] * 50, 40, "TATA"), [1, 0] * 50
    assert rk.RationalSVC(USUAL.kernel).fit(X, y).kernel_ == USUAL
    assert rk.RationalSVC(normalize=False).fit(X, y).kernel_ == USUAL.kernel


def heard(lists, tmp_path):
    rows = (f"u{k}\t{text}\t{score}" for k, own in enumerate(lists) for text, score in own)
    (tmp_path / "heard.tsv").write_text("\n".join(["id\ttext\tlogprob", *rows]))
    return rk.read(tmp_path / "heard.tsv", symbols="words").items


def test_overconfident_scores_are_flattened(tmp_path, caplog):
    rng, y = np.random.default_rng(0), np.arange(160) % 2
    wrong = rng.choice(["well", "so", "then", "now"], len(y))
    lists = [
        [(f"my {first}", 0), (f"my {['card', 'bill'][k]}", -40)]
        for first, k in zip(wrong, y, strict=True)
    ]
    X = heard(lists, tmp_path)
    with caplog.at_level("INFO", "ratkern"):
        model = rk.RationalSVC().fit(X[:100], y[:100])
    assert "Chose a kernel for alternatives" in caplog.text
    assert "Rescaled" in repr(model.kernel_)
    assert model.score(X[100:], y[100:]) == 1


@pytest.mark.filterwarnings("error::ratkern.RatkernWarning")
def test_words_that_are_seldom_spelt_alike_are_counted_by_their_characters(tmp_path):
    rng, y = np.random.default_rng(0), np.arange(160) % 2

    def misspelt(k):
        return "".join(rng.choice(list(RESIDUES.lower()), 3)) + ["zero", "seven"][k]

    X = heard([[(misspelt(k), -1), (misspelt(k), -2)] for k in y], tmp_path)
    model = rk.RationalSVC().fit(X[:100], y[:100])
    assert "Spelled" in repr(model.kernel_)
    rk.save(model, tmp_path / "model")
    assert rk.load(tmp_path / "model").score(X[100:], y[100:]) == 1
    (why,) = rk.explain(model, X[100:101])
    assert abs(why.score) == pytest.approx(abs(model.decision_function(X[100:101])[0]))


def test_clear_alternatives_keep_the_usual_kernel(tmp_path):
    y = np.arange(60) % 2
    X = heard([[(["my card", "my bill"][k], 0), ("my cart", -3)] for k in y], tmp_path)
    assert rk.RationalSVC().fit(X, y).kernel_ == default_kernel("words")
