import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, WhiteKernel

import ratkern as rk
from ratkern.learn.solvers import posterior


def drawn(count, seed=0):
    rng = np.random.default_rng(seed)
    X = ["".join(rng.choice(list("abcd"), rng.integers(5, 15))) for _ in range(count)]
    return X, np.array([3 * x.count("ab") - x.count("cc") + 7 for x in X]) + rng.normal(
        0, 0.5, count
    )


X, y = drawn(150)
NEW, TRUTH = drawn(400, seed=1)


def bigrams(**options):
    return rk.RationalGP(rk.NGram(2), normalize=False, **options)


def test_the_mean_the_deviation_and_their_parameters_are_scikit_learns():
    features = rk.NGram(2).features(X + NEW)[0].toarray()
    kernel = ConstantKernel() * DotProduct(0, "fixed") + WhiteKernel()
    with np.errstate(divide="ignore"):
        theirs = GaussianProcessRegressor(kernel, normalize_y=True).fit(features[: len(X)], y)
    ours = bigrams().fit(X, y)
    assert ours.noise_ == pytest.approx(theirs.kernel_.k2.noise_level * y.var(), rel=1e-3)
    found = ours.predict(NEW, return_std=True)
    assert_allclose(found, theirs.predict(features[len(X) :], return_std=True), atol=1e-3)
    # With our parameters, nothing but rounding differs.
    kernel = ConstantKernel(ours.kernel_.factor) * DotProduct(0, "fixed") + WhiteKernel(ours.noise_)
    theirs = GaussianProcessRegressor(kernel, alpha=0, optimizer=None)
    theirs.fit(features[: len(X)], y - y.mean())
    mean, deviation = theirs.predict(features[len(X) :], return_std=True)
    assert_allclose(found, (mean + y.mean(), deviation), atol=1e-8)


def test_the_default_covers_and_knows_no_units():
    model = rk.RationalGP().fit(X, y)
    result = rk.evaluate(model, NEW, TRUTH)
    assert result["rmse"] < 0.6
    assert 0.9 < result["coverage"] < 0.99
    scaled = rk.RationalGP().fit(X, 1000 * y).predict(NEW, return_std=True)
    assert_allclose(scaled, 1000 * np.array(model.predict(NEW, return_std=True)), rtol=1e-7)


def test_weights_and_parameters_follow_the_evidence_unless_they_are_held():
    kernel = rk.GappyNGram(2, 0.9, decay_per="gap") + rk.WeightedDegree(1)
    chosen = rk.RationalGP(kernel, normalize=False).fit(X, y).kernel_.get_params()
    assert next(value for name, value in chosen.items() if name.endswith("decay")) < 0.1
    assert kernel.k1.decay == 0.9
    assert rk.RationalGP(kernel, normalize=False, optimize=False).fit(X, y).kernel_.kernel == kernel


@pytest.mark.parametrize("most", [100, 1000])
def test_a_process_is_stored_whole_whether_or_not_it_is_exact(most, monkeypatch, tmp_path, recwarn):
    exact = bigrams().fit(X, y).predict(NEW, return_std=True)
    monkeypatch.setattr(posterior, "MOST_EXACT", most)
    monkeypatch.setattr(posterior, "_MOST_LANDMARKS", 60)
    model = bigrams().fit(X, y)
    assert (
        bool(model.approximation_) == ("approximate" in str([*map(str, recwarn)])) == (most == 100)
    )
    rk.save(model, tmp_path / "model")
    # Sixty landmarks span all 16 bigrams, so the approximation loses nothing.
    for each in model, rk.load(tmp_path / "model"), pickle.loads(pickle.dumps(model)):
        assert_allclose(each.predict(NEW, return_std=True), exact, atol=1e-6)


def test_an_indefinite_kernel_gives_finite_error_bars():
    model = rk.RationalGP(rk.EditDistance(gamma=0.05), optimize=False).fit(X, y)
    assert (model.predict(NEW, return_std=True)[1] > 0).all()


@pytest.mark.parametrize(
    ("model", "labels", "cause"),
    [
        (rk.RationalGP(), np.ones(150), "every label is 1"),
        (rk.RationalGP(rk.NGram(99)), y, "no item has any feature"),
        (rk.RationalGP(rk.EditDistance(), normalize=False), y, "is a distance"),
    ],
)
def test_mistakes_are_named(model, labels, cause):
    with pytest.raises(rk.RatkernError, match=cause):
        model.fit(X, labels)


def table(path, unit=1):
    rows = (f"{x}\t{unit * value!r}\n" for x, value in zip(X, y.tolist(), strict=True))
    path.write_text("text\tlabel\n" + "".join(rows))
    return path


def test_the_command_line_prints_error_bars_and_their_coverage(cli, tmp_path):
    data, model, page = table(tmp_path / "data.tsv"), tmp_path / "model", tmp_path / "page.html"
    flags = "--regression", "--uncertainty", "--kernel", "NGram(2)", "--cv", 3
    assert "coverage" in cli("train", data, "--model", model, *flags).out
    header, first, *_ = cli("predict", model, data).out.splitlines()
    assert header.split("\t") == ["id", "label", "score", "std"]
    expected = np.ravel(rk.load(model).predict(X[:1], return_std=True))
    assert_allclose([*map(float, first.split("\t")[2:])], expected, rtol=1e-7)
    figures = json.loads(cli("evaluate", model, data, "--json", "--report", page).out)
    assert figures["coverage_curve"][3]["coverage"] == figures["coverage"] > 0.9
    assert "intervals hold the true value" in page.read_text("utf-8")
    assert "needs --regression" in cli("train", data, "--model", model, "--uncertainty").err


def test_the_command_line_standardises_unless_it_is_given_units(cli, tmp_path):
    def trained(unit, *flags):
        data, model = table(tmp_path / "data.tsv", unit), tmp_path / "model"
        done = cli("train", data, "--model", model, "--regression", *flags)
        return rk.load(model), done.err

    plain = trained(1)[0]
    assert (plain.C, plain.epsilon) == pytest.approx((y.std(), y.std() / 10))
    for unit in 1000, 0.001:
        assert_allclose(trained(unit)[0].predict(NEW), unit * plain.predict(NEW), rtol=1e-6)
    assert "C is too small" in trained(1000, "--epsilon", 0.1)[1]
    assert "epsilon is too large" in trained(0.001, "-C", 1)[1]
    assert "too" not in trained(1, "-C", 1)[1]


@pytest.mark.filterwarnings("ignore:no features")
def test_an_item_without_features_has_the_widest_error_bar():
    _, std = rk.RationalGP(rk.NGram(2)).fit(X, y).predict([*NEW, "a"], return_std=True)
    assert std.argmax() == len(NEW)
