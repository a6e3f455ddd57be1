import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

import ratkern as rk

RANDOM = np.random.default_rng(0)
TEXTS = ["".join(RANDOM.choice([*"abc"], 6)) for _ in range(40)]
LABELS = np.arange(40) % 2
ROWS = RANDOM.normal(size=(40, 5)) + 4 * LABELS[:, None] - 2
KERNEL = rk.NGram(2) + 0.5 * rk.Vectors()
FORMS = {
    "text": str,
    "words": list,
    "lattice": rk.Automaton.from_string,
    "ctc": lambda text: rk.from_ctc(np.eye(4)[["_abc".index(x) for x in "_".join(text)]], "_abc"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_vectors_join_any_item_in_training_files_and_pickles(form, tmp_path):
    items = rk.with_vectors(map(form, TEXTS), ROWS)
    gram = rk.NGram(2)(TEXTS) + 0.5 * ROWS @ ROWS.T
    assert rk.Rescaled(KERNEL, 0.5)(items) == pytest.approx(gram)
    model = rk.RationalSVC(KERNEL, normalize=False).fit(items[:30], LABELS[:30])
    peer = SVC(kernel="precomputed").fit(gram[:30, :30], LABELS[:30])
    rk.save(model, tmp_path / "m")
    for copy in (model, rk.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        found = copy.decision_function(items[30:])
        assert found == pytest.approx(peer.decision_function(gram[30:, :30]), abs=0.02)


def test_explanations_keep_the_vector():
    items = rk.with_vectors(TEXTS, ROWS)
    why = rk.explain(rk.RationalSVC(KERNEL).fit(items, LABELS), items[:1])[0]
    assert why.contributions.sum() + why.base == pytest.approx(why.score)
    assert why.changes("a")["a"].any()


def test_faults_are_named():
    model = rk.RationalSVC(KERNEL).fit(rk.with_vectors(TEXTS, ROWS), LABELS)
    for action, message in [
        (lambda: model.predict(TEXTS), "needs a vector with each item"),
        (lambda: model.predict(rk.with_vectors(TEXTS, ROWS[:, :4])), "of 4 numbers and of 5"),
        (lambda: rk.with_vectors(TEXTS, ROWS[1:]), "40 items need a vector each"),
        (lambda: rk.with_vectors(["a", "b"], [[1], [1, 2]]), "all of one length"),
        (lambda: rk.with_vectors(["a"], [[np.nan]]), "item 0 .* is not finite"),
    ]:
        with pytest.raises(rk.RatkernError, match=message):
            action()


def test_files_of_vectors_go_by_order_or_by_id(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (f"u{at},{text},{LABELS[at]}\n" for at, text in enumerate(TEXTS))
    Path("data.csv").write_text("id,text,label\n" + "".join(rows))
    np.save("rows.npy", ROWS)
    np.savez("named.npz", **{f"u{at}": ROWS[at] for at in reversed(range(40))})
    for path in ("rows.npy", "named.npz"):
        data = rk.read("data.csv", vectors=path)
        assert rk.Vectors()(data) == pytest.approx(ROWS @ ROWS.T)
    assert cross_val_score(rk.RationalSVC(KERNEL), data, data.labels, cv=2).min() > 0.9
    options = "--kernel", "Vectors", "--model", "m"
    assert cli("train", "data.csv", "--vectors", "rows.npy", *options).code == 0
    rows = cli("predict", "m", "data.csv", "--vectors", "named.npz").out.splitlines()[1:]
    assert [row.split("\t")[1] for row in rows] == data.labels
    assert "give --vectors" in cli("predict", "m", "data.csv").err
    np.savez("few.npz", u0=ROWS[0], u2=ROWS[2])
    assert (
        "no vector for the id 'u1'" in cli("predict", "m", "data.csv", "--vectors", "few.npz").err
    )


def test_the_default_kernel_uses_the_vectors_and_so_does_a_search():
    items = rk.with_vectors(["ab", "ba", "aab", "bba"] * 2, np.eye(8))
    assert "Vectors()" in repr(rk.RationalSVC().fit(items, [0, 1] * 4).kernel_)
    items = rk.with_vectors(["abab"] * 40, [[1, 0], [0, 1]] * 20)
    assert rk.tune(items, [0, 1] * 20, budget=0.5).model.score(items, [0, 1] * 20) == 1


def test_dna_with_vectors_gets_a_report(tmp_path):
    items = rk.with_vectors(["ACGTACGGTCAT", "TTGACCAGTGCA"] * 3, np.eye(6))
    model = rk.RationalSVC(rk.NGram(2) + rk.Vectors()).fit(items, [0, 1] * 3)
    rk.report.write_report(tmp_path / "page.html", model, items, [0, 1] * 3)
    assert "column " in (tmp_path / "page.html").read_text()
