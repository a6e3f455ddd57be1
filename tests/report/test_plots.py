import numpy as np
import pytest
from matplotlib.figure import Figure

import ratkern as rk
from ratkern import report
from ratkern.report.heat_map import write_heat_map

ITEMS, LABELS = ["aaa", "aab", "abb", "bbb", "aaab", "abbb"], [1, 0, 1, 0, 1, 0]


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def model():
    return rk.RationalSVC(rk.NGram(1)).fit(["aa", "bb"], [1, 0])


@pytest.fixture(scope="module")
def result(model):
    return rk.evaluate(model, ITEMS, LABELS)


@pytest.mark.parametrize(
    ("plot", "figure"), [("plot_roc", "auc"), ("plot_precision_recall", "average_precision")]
)
def test_the_area_under_a_curve_is_its_figure(result, ax, plot, figure):
    x, y = getattr(report, plot)(result, ax=ax).lines[0].get_data()
    assert abs(np.trapezoid(y, x)) == pytest.approx(result[figure])
    assert result[figure] < 1


def test_the_confusion_matrix_has_true_classes_in_rows(model, ax):
    report.plot_confusion(rk.evaluate(model, ["a", "a", "a", "b"], [1, 0, 0, 0]), ax=ax)
    counts = {text.get_position(): text.get_text() for text in ax.texts}
    assert counts == {(0, 0): "1", (1, 0): "2", (0, 1): "0", (1, 1): "1"}


def test_the_rejection_curve_starts_at_the_error(result, ax):
    start = report.plot_rejection(result, ax=ax).lines[0].get_xydata()[0]
    assert start == pytest.approx([0, 1 - result["accuracy"]])


def test_explanations_are_drawn_as_computed(model):
    (why,) = rk.explain(model, ["aab"])
    bars, steps, grid = Figure().subplots(3)
    report.plot_features(why.features(), ax=bars)
    assert [bar.get_width() for bar in bars.patches] == [value for _, value in why.features()]
    report.plot_contributions(why, ax=steps)
    assert sum(each.get_data().values for each in steps.patches) == pytest.approx(why.contributions)
    report.plot_changes(why, ax=grid)
    assert np.array_equal(grid.images[0].get_array(), list(why.changes().values()))


def test_a_large_matrix_is_averaged_in_blocks(ax):
    values = np.random.default_rng(0).random((1600, 2400))
    drawn = report.plot_gram(values, ax=ax).images[0].get_array()
    assert np.allclose(drawn, values.reshape(800, 2, 800, 3).mean(axis=(1, 3)))


@pytest.mark.parametrize(
    ("name", "start", "values"),
    [
        ("k.png", b"\x89PNG", [[1, 2], [2, np.inf]]),
        ("k.svg", b"<?xml", [[0, 0], [0, 0]]),
        ("k.PDF", b"%PDF", [[1, -2], [3, 4]]),
    ],
)
def test_a_heat_map_is_written_with_its_ids_as_text(tmp_path, name, start, values):
    ids = ["$\\frac{$", "<b>\x00"]
    write_heat_map(tmp_path / name, np.array(values), ids, ids)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_wrong_subject_is_refused(result, ax, tmp_path):
    numbers = rk.evaluate(rk.RationalSVR(rk.NGram(1)).fit(ITEMS, LABELS), ITEMS, LABELS)
    for draw, message in [
        (lambda: report.plot_roc(numbers, ax=ax), "use plot_regression"),
        (lambda: report.plot_roc(dict(result), ax=ax), "what evaluate returns"),
        (lambda: report.plot_regression(result, ax=ax), "regression model"),
        (lambda: report.plot_motif(None, ax=ax), "no motif"),
        (lambda: report.plot_gram(np.eye(2), ["a"], ax=ax), "1 ids"),
        (lambda: write_heat_map(tmp_path / "k.txt", np.eye(1), "a", "a"), "must end in"),
    ]:
        with pytest.raises(rk.RatkernError, match=message):
            draw()
