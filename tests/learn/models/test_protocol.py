"""One protocol stands behind every kind of model, ours or anyone's."""

import json
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from stored_examples import STORED, recorded_for

import ratkern as rk
from ratkern.formats.models import archive
from ratkern.formats.models.archive import read_model
from ratkern.learn.models.model import Model, checked_array

PREDICTING = [path for path in sorted(STORED.glob("*.model")) if path.stem != "transformer"]
X = ["abab", "aabb", "bbbb", "aaaa"] * 5

RUN_AND_LIST_MODULES = """
import json, sys
from ratkern.cli.app import main

for command in json.loads(sys.argv[1]):
    try:
        main(command)
    except SystemExit as stop:
        assert not stop.code, command
    print("modules", json.dumps([command, sorted(sys.modules)]))
"""


def test_scoring_and_a_named_matrix_import_neither_scikit_learn_nor_a_solver(tmp_path):
    commands = []
    for path in PREDICTING:
        labels = read_model(path).classes or [1.5, 2.5]
        rows = [f"{'ACGT' * (4 + k)}\t{labels[k % 2]}\n" for k in range(4)]
        (data := tmp_path / f"{path.stem}.tsv").write_text("text\tlabel\n" + "".join(rows))
        commands.append([str(path), str(data), "--format", "tsv"])
        if path.stem == "vectors":
            np.save(tmp_path / "vectors.npy", np.eye(4, 2))
            commands[-1] += ["--vectors", str(tmp_path / "vectors.npy")]
    commands = [[verb, *rest] for verb in ("predict", "evaluate") for rest in commands]
    commands.append(["gram", str(data), "--kernel", "NGram(2)", "--output", f"{data}.npy"])
    program = [sys.executable, "-c", RUN_AND_LIST_MODULES, json.dumps(commands)]
    done = subprocess.run(program, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    lists = [line[8:] for line in done.stdout.splitlines() if line.startswith("modules ")]
    assert len(lists) == len(commands) > 0
    for command, modules in map(json.loads, lists):
        barred = ("sklearn", "matplotlib", "ratkern.learn.solvers", "ratkern.learn.estimators")
        barred += ("scipy.optimize", "scipy.stats") if command[0] == "predict" else ()
        assert [name for name in modules if name.startswith(barred)] == [], command


@pytest.mark.parametrize("path", PREDICTING, ids=lambda path: path.stem)
def test_a_model_scores_as_it_did_without_its_estimator(path):
    items, expected = recorded_for(path)
    values = expected.get("decision_function") or expected["predict"]
    np.testing.assert_allclose(read_model(path).decisions(items), values, 1e-7, 1e-9)


@pytest.mark.parametrize(
    "estimator",
    [
        rk.RationalSVC(rk.NGram(2), probability=True),
        rk.RationalSVR(rk.NGram(2)),
        rk.GramTransformer(rk.NGram(2)),
        rk.languages.LanguageSVM(alphabet="abc"),
        rk.LanguageLearner(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_loading_gives_back_the_estimator_with_the_same_public_names(estimator, tmp_path):
    rk.save(estimator.fit(X, [0, 1, 1, 0] * 5), tmp_path / "model")
    loaded = rk.load(tmp_path / "model")
    assert type(loaded) is type(estimator)
    assert loaded.get_params() == estimator.get_params()
    before, after = ({name for name in dir(each) if name[0] != "_"} for each in (estimator, loaded))
    assert before | {"reading_"} == after


@dataclass(kw_only=True)
class LengthModel(Model):
    """With `dump` and `restore`, all that a new kind of model needs."""

    slope_: np.ndarray

    def decisions(self, X):
        return self.slope_ * [len(item) for item in X.items]

    def extra_columns(self, X, predictions):
        return {"std": predictions.scores / 4}


def dump(model):
    return {}, {"slope": model.slope_}


def restore(base, body, arrays):
    return LengthModel(**vars(base), slope_=checked_array(arrays, "slope", "f", 1))


def test_a_new_kind_is_one_module_and_one_line(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(archive._MODULE_OF_KIND, "Length", __name__)
    model, data = tmp_path / "model", tmp_path / "data.tsv"
    rk.save(LengthModel(kind="Length", parameters={}, slope_=np.array([2.0])), model)
    data.write_text("text\tlabel\nab\t4\nabab\t9\n")
    assert cli("predict", model, data).out == "id\tlabel\tscore\tstd\n1\t4\t4\t1\n2\t8\t8\t2\n"
    assert json.loads(cli("evaluate", model, data, "--json").out)["mae"] == 0.5
    assert "a Length cannot scan" in cli("predict", model, data, "--window", 2).err


def pipeline(last):
    return make_pipeline(CountVectorizer(analyzer="char", ngram_range=(1, 2)), last)


class Lookup(ClassifierMixin, BaseEstimator):
    """A classifier with nothing but `predict`."""

    def fit(self, X, y):
        self.known_, self.classes_ = dict(zip(X, y, strict=True)), np.unique(y)
        return self

    def predict(self, X):
        return [self.known_[x] for x in X]


@pytest.mark.parametrize("labels", [[0, 1, 2, 2], [0, 1, 1, 0], [1, 2, 2, 1], [*"xyzz"], [*"xyyx"]])
@pytest.mark.parametrize("model", [pipeline(RandomForestClassifier(5, bootstrap=False)), Lookup()])
def test_a_classifier_without_a_decision_function_that_is_always_right(model, labels):
    result = rk.evaluate(model.fit(X, labels * 5), X, labels * 5, reject_rate=0.2)
    assert result["accuracy"] == result.get("auc", result.get("macro_auc")) == 1
    assert result["rejection"]["error"] == 0


@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities_rank_the_items_as_in_scikit_learn(classes):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice([*"abcd"], rng.integers(3, 30))) for _ in range(200)]
    y = rng.integers(classes, size=200)
    model = pipeline(MultinomialNB()).fit(texts, y)
    result, chances = rk.evaluate(model, texts, y), model.predict_proba(texts)
    auc = metrics.roc_auc_score(y, chances[:, 1] if classes == 2 else chances, multi_class="ovr")
    assert result["accuracy"] == pytest.approx(model.score(texts, y))
    assert result.get("auc", result.get("macro_auc")) == pytest.approx(auc)


@pytest.mark.parametrize("wrap", [lambda forest: forest, OneVsRestClassifier])
def test_a_forest_that_gives_several_labels(wrap):
    y = np.array([[1, 0, 1], [0, 1, 1], [0, 0, 0], [1, 0, 0]] * 5)
    model = pipeline(wrap(RandomForestClassifier(5, bootstrap=False))).fit(X, y)
    result = rk.evaluate(model, X, y)
    assert result["accuracy"] == result["micro_f1"] == 1


def test_a_subclass_is_evaluated_by_its_own_methods():
    class Contrary(rk.RationalSVC):
        def decision_function(self, X):
            return -super().decision_function(X)

    y = [0, 1, 1, 0] * 5
    assert rk.evaluate(Contrary(rk.NGram(2), C=100).fit(X, y), X, y)["accuracy"] == 0


def test_tuning_refuses_a_language_svm():
    with pytest.raises(rk.RatkernError, match=r"not LanguageSVM\(\).*GridSearchCV"):
        rk.tune(X, [0, 1, 1, 0] * 5, rk.languages.LanguageSVM())
