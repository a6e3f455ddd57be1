"""Sliding along a sequence gives each window the score that it has as an item."""

import numpy as np
import pytest

import ratkern as rk
from ratkern.compute.costs import Seconds
from ratkern.learn.models import scoring
from ratkern.learn.models.model import model_of

DNA, PROTEIN = "ACGT", "ACDEFGHIKLMNPQRSTVWY"
GKM = "GappedKmer(7, 4, 2, weights='estimated', both_strands=True)"
SLIDING = [
    (GKM, DNA),
    ("GappedKmer(20, 16, alphabet='dna', both_strands=True)", DNA),
    ("GappedKmer(5, 3)", DNA),
    ("GappedKmer(6, 2, alphabet='protein')", PROTEIN),
    ("GappedKmer(6, 2, 3, alphabet='protein')", PROTEIN),
    ("Mismatch(4, 1, 'dna', both_strands=True)", DNA),
    ("Mismatch(3, 1, 'protein')", PROTEIN),
    (f"CentreWeighted({GKM}, half_life=5)", DNA),
    ("CentreWeighted(GappedKmer(13, 10, alphabet='dna'), height=9, half_life=20)", DNA),
    ("NGram(3, alphabet='dna')", DNA),
    ("NGram(4, 1, both_strands=True, boundaries=True, power='1/n')", DNA),
    ("NGram(2, both_strands=True, power=0.5)", DNA),
    ("NGram(20, 12)", DNA),
    ("NGram(5, 2, boundaries=True, power=0.5)", PROTEIN),
    (f"2 * Normalized({GKM}) + Normalized(Mismatch(3, 1, 'dna') + GappedKmer(4, 4))", DNA),
]


def random_text(rng, letters, length):
    return "".join(rng.choice(list(letters), length))


def fitted(spec, letters, classes=2, normalize=True):
    """A model, and a sequence with what it learned from, repeats, lower case and unknowns."""
    rng = np.random.default_rng(0)
    items = [random_text(rng, letters, 50) for _ in range(11)] + [letters[:2] * 25]
    model = rk.RationalSVC(rk.parse_kernel(spec), normalize=normalize)
    model.fit(items, np.arange(len(items)) % classes)
    parts = [items[0], "X" * 45, items[1].lower(), "X", items[2], "A" * 44, items[-1], "AT" * 22]
    return model, "".join([*parts, items[3][:30] * 2, random_text(rng, letters, 60)])


def as_items(model, sequence, window, step=1):
    starts = range(0, len(sequence) - window + 1, step)
    return model.decision_function([sequence[start : start + window] for start in starts])


@pytest.mark.filterwarnings("ignore:no features")
@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize(("spec", "letters"), SLIDING)
def test_a_window_scores_as_an_item_does(monkeypatch, spec, letters, normalize):
    monkeypatch.setattr(scoring, "_PLACES_PER_BLOCK", 100)
    model, sequence = fitted(spec, letters, normalize=normalize)
    for window, step in (20, 1), (40, 1), (41, 7), (130, 3), (len(sequence), 1):
        assert model_of(model).slides(window, step)
        expected = as_items(model, sequence, window, step)
        found = rk.window_scores(model, sequence, window, step)
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-11)


@pytest.mark.filterwarnings("ignore:no features")
@pytest.mark.parametrize(
    ("spec", "window", "step"),
    [
        (GKM, 6, 1),
        (GKM, 12, 30),
        (f"Gaussian(Normalized({GKM}))", 20, 1),
        ("WeightedDegree(2)", 9, 2),
        (f"Spelled({GKM})", 20, 1),
    ],
)
@pytest.mark.filterwarnings("ignore:the model knows positions")
def test_what_cannot_slide_is_scored_window_by_window(spec, window, step):
    model, sequence = fitted(spec, DNA)
    assert not model_of(model).slides(window, step)
    expected = as_items(model, sequence, window, step)
    np.testing.assert_allclose(rk.window_scores(model, sequence, window, step), expected)


@pytest.mark.filterwarnings("ignore:no features")
@pytest.mark.parametrize("seconds", [0.0, 1.0])
@pytest.mark.parametrize("spec", [GKM, "GappedKmer(18, 9, 6, both_strands=True)"])
def test_either_way_to_self_values_and_to_weights_without_a_table(monkeypatch, spec, seconds):
    monkeypatch.setattr(Seconds, "sliding_plane", seconds)
    model, sequence = fitted(spec, DNA)
    found = rk.window_scores(model, sequence, 30, 11)
    np.testing.assert_allclose(found, as_items(model, sequence, 30, 11), atol=1e-11)


@pytest.mark.filterwarnings("ignore:no features")
def test_classes_numbers_and_threads():
    model, sequence = fitted(GKM, DNA, classes=3)
    expected = as_items(model, sequence, 25)[:, 1]
    np.testing.assert_allclose(rk.window_scores(model, sequence, 25, label=1), expected, atol=1e-11)
    items = model.support_items_
    numbers = rk.RationalSVR(rk.parse_kernel(GKM), n_jobs=1).fit(items, np.arange(len(items)))
    found = rk.window_scores(numbers, sequence * 200, 25)
    np.testing.assert_allclose(found[:1], numbers.predict([sequence[:25]]))
    assert (found == rk.window_scores(numbers.set_params(n_jobs=2), sequence * 200, 25)).all()


def test_a_track_leaves_out_the_windows_without_features():
    model, sequence = fitted(GKM, DNA, normalize=False)
    with pytest.warns(rk.RatkernWarning, match="left out 114 windows"):
        track = list(rk.scan(model, [sequence * 3], 20, 1))
    scores = rk.window_scores(model, sequence * 3, 20)
    assert [hit.score for hit in track] == [scores[hit.start - 9] for hit in track]
    assert scores[55] == model.intercept_[0]


def test_a_short_sequence_has_no_windows_and_a_list_is_refused():
    model, sequence = fitted(GKM, DNA)
    assert rk.window_scores(model, sequence[:19], 20).shape == (0,)
    with pytest.raises(rk.RatkernError, match="one string"):
        rk.window_scores(model, [sequence], 20)
    with pytest.raises(rk.RatkernError, match="the window must be"):
        rk.window_scores(model, sequence, 2.5)
