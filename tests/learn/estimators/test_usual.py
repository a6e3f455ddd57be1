import numpy as np

import ratkern as rk

LABELS = np.arange(40) % 2


def test_characters_of_ctc_posteriors_are_counted_up_to_trigrams():
    clips = [rk.from_ctc(np.eye(3)[[1 + label, 0]], "_ab") for label in LABELS]
    wanted = 3 * rk.Normalized(rk.NGram(3, 1, power=0.5))
    assert rk.RationalSVC().fit(clips, LABELS).kernel_ == wanted


def test_vectors_are_used_if_they_are_there():
    items = rk.with_vectors(["same text"] * 40, np.eye(2)[LABELS])
    assert rk.RationalSVC().fit(items, LABELS).score(items, LABELS) == 1
