"""Every exact solver gives LIBSVM's scores, and the planner keeps to the memory budget."""

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

import ratkern as rk
from ratkern.compute.scheduling.cluster import resources
from ratkern.compute.windows.product import WindowProduct
from ratkern.kernels import patterns
from ratkern.kernels.feature_stream import FeatureStream, feature_terms
from ratkern.kernels.features import FeatureCost
from ratkern.kernels.items import Items
from ratkern.kernels.terms import primal_scorer
from ratkern.learn.estimators.training import train
from ratkern.learn.models import scoring
from ratkern.learn.solvers import dual
from ratkern.learn.solvers import projected_gradient as product_solver
from ratkern.learn.solvers.choice import MatrixSolver, Problem, solver_for
from ratkern.learn.solvers.dual import Solution
from ratkern.learn.solvers.features import FeatureSolver, StreamSolver, solver_on
from ratkern.learn.solvers.table import table_solver

ESTIMATED = rk.Normalized(rk.GappedKmer(6, 4, 2, weights="estimated", both_strands=True))
COPY = [(state, state + 1, letter, letter) for state in (0, 1) for letter in "ACGT"]
SKIP = [(state, state, letter, None) for state in (0, 2) for letter in "ACGT"]
FINITE = [
    ESTIMATED,
    rk.GappedKmer(6, 3, mismatches=1),
    rk.Mismatch(4, 1, "dna"),
    rk.Normalized(2 * rk.Normalized(rk.NGram(3, 1, boundaries=True, power=0.5)) + ESTIMATED),
    rk.GappyNGram(3, 0.5, both_strands=True),
    rk.WeightedDegree(3),
    rk.Subsequence(2),
    rk.Factored(rk.Transducer(COPY + SKIP, final=[2])),
]


def surveyed(kernel, items):
    stream = FeatureStream(feature_terms(kernel, items), items)
    list(stream.survey())
    return stream


def streamed(kernel, items):
    stream = surveyed(kernel, items)
    stream._block = 1500
    assert len(stream.blocks(np.arange(len(items)))) > 2
    return StreamSolver(stream, 1)


def in_memory(kernel, items):
    solver = solver_on(FeatureStream(feature_terms(kernel, items), items), 1)
    assert isinstance(solver, FeatureSolver)
    return solver


def on_table(kernel, items):
    return table_solver(kernel, items, 1)


def libsvm_scores(gram, targets, costs, epsilon):
    options = {"kernel": "precomputed", "tol": 1e-6}
    machine = SVC(**options) if epsilon is None else SVR(epsilon=epsilon, **options)
    used = np.flatnonzero(costs)
    machine.fit(gram[np.ix_(used, used)], targets[used], sample_weight=costs[used])
    return getattr(machine, "decision_function", machine.predict)(gram[:, used])


@pytest.mark.parametrize("make", [streamed, in_memory, on_table])
@pytest.mark.parametrize(("cost", "epsilon"), [(1, None), (30, None), (2, 0.2)])
def test_matrix_free_scores_are_libsvms(dna, make, cost, epsilon):
    texts, labels = dna(120)
    # Copies with either label, an item without features, unequal weights, and a fold left out.
    items, rng = Items([*texts, *texts[:5], "AC"]), np.random.default_rng(0)
    targets = 2.0 * np.append(labels, [0, 1, 0, 1, 0, 1]) - 1
    targets += 0 if epsilon is None else 3 + rng.normal(size=len(items))
    costs = cost * rng.choice([0, 0.5, 1, 2], len(items))
    gram, solver = ESTIMATED(items), make(ESTIMATED, items)
    solution = solver.solve(Problem(targets[:, None], costs, epsilon))
    expected = libsvm_scores(gram, targets, costs, epsilon)
    assert abs((gram @ solution.coefficients + solution.intercepts)[:, 0] - expected).max() < 0.01
    assert abs(solver.scores(np.arange(len(items)), solution)[:, 0] - expected).max() < 0.01
    assert solver.featureless.tolist() == [False] * 125 + [True]


USUAL = rk.Normalized(rk.GappedKmer(11, 7, 3, weights="estimated", both_strands=True))


@pytest.mark.parametrize(
    "kernel", [USUAL, 0.7 * ESTIMATED + 0.3 * rk.Normalized(rk.NGram(3, 2, power=0.5))]
)
def test_the_default_dna_kernel_and_sums_train_without_their_matrix(dna, kernel):
    texts, labels = dna(60, length=100)
    problem, gram = Problem(2.0 * labels[:, None] - 1, np.ones(60)), kernel(texts)
    solution = on_table(kernel, Items(texts)).solve(problem)
    expected = libsvm_scores(gram, problem.targets[:, 0], problem.costs, None)
    assert abs((gram @ solution.coefficients + solution.intercepts)[:, 0] - expected).max() < 0.01


def streamed_gram(kernel, items):
    each_alone = Solution(np.eye(len(items)), np.zeros(len(items)))
    return StreamSolver(surveyed(kernel, items)).scores(np.arange(len(items)), each_alone)


@pytest.mark.parametrize("kernel", FINITE, ids=lambda kernel: repr(kernel)[:40])
def test_streamed_features_give_the_kernel(monkeypatch, dna, kernel):
    monkeypatch.setattr(patterns, "_LARGEST_BLOCK", 30_000)
    items, new = Items([*dna(14)[0], "", "ACGNNTACGTAC"]), Items([*dna(4, seed=1)[0], "XYZ"])
    close = {"rtol": 1e-9, "atol": 1e-9}
    np.testing.assert_allclose(streamed_gram(kernel, items), kernel(items), **close)
    scorer = primal_scorer(feature_terms(kernel, items), items, np.eye(len(items)))
    np.testing.assert_allclose(scorer(new), kernel(new, items), **close)


def test_streamed_features_of_lattices(sausages):
    kernel = rk.Normalized(rk.Rescaled(rk.NGram(2, 1), 0.5) + rk.Moment(1, 2))
    items = Items(sausages(12))
    np.testing.assert_allclose(streamed_gram(kernel, items), kernel(items))
    scorer = primal_scorer(feature_terms(kernel, items), items, np.eye(12))
    np.testing.assert_allclose(scorer(items), kernel(items))


@pytest.mark.parametrize(("letters", "window"), [("ab", 7), ("abc", 4), ("abcdefg", 2)])
def test_a_window_product_sums_over_pairs_of_windows(letters, window):
    rng, weights = np.random.default_rng(0), [3.0, -1.0, 0.5]
    texts = ["".join(rng.choice([*letters, letters[0], "?"], size)) for size in (30, 0, 1, 40, 25)]
    windows = [[text[i : i + window] for i in range(len(text) - window + 1)] for text in texts]

    def weight(u, v):
        distance = sum(map(str.__ne__, u, v))
        return 0 if "?" in u + v or distance > 2 else weights[distance]

    gram = [[sum(weight(u, v) for u in x for v in y) for y in windows] for x in windows]
    strands, vector = rk.NGram(1, alphabet=letters).strands(Items(texts)), rng.normal(size=5)
    found = WindowProduct(strands, window, weights)(vector)
    np.testing.assert_allclose(found, gram @ vector, atol=1e-3)


@pytest.mark.parametrize(
    ("kernel", "budget", "route"),
    [
        (ESTIMATED, "12M", "table of every window"),
        (rk.NGram(4), "12M", "descent on features"),
        (rk.GappedKmer(6, 3, alphabet="protein"), "4M", "made on the fly"),
    ],
)
def test_a_small_budget_changes_the_route(dna, kernel, budget, route):
    items = Items(dna(1200)[0])
    assert isinstance(solver_for(rk.NGram(2), items, 1, 1), MatrixSolver)
    with resources(max_memory=budget):
        solver = solver_for(kernel, items, 1, 1)
    assert route in solver.name
    assert solver.approximation is None


def test_folds_and_classes_agree_on_every_route(dna):
    texts, labels = dna(300)
    labels = labels + (np.arange(300) % 3 == 0)
    model = rk.RationalSVC(rk.NGram(3), n_jobs=2)
    expected = train(model, texts, labels, folds=3), model.decision_function(texts)
    with resources(max_memory="1M"):
        assert not isinstance(solver_for(model.kernel_, Items(texts), 1, 1), MatrixSolver)
        found = train(model, texts, labels, folds=3), model.decision_function(texts)
    assert abs(np.subtract(found, expected)).max() < 0.01


def test_a_matrix_is_not_copied_when_the_copy_would_not_fit(monkeypatch, dna):
    texts, labels = dna(150)
    gram, costs = ESTIMATED(texts), np.arange(150.0) % 3
    monkeypatch.setattr("ratkern.learn.solvers.choice.SVC", None)
    with resources(max_memory="50k"):
        solution = MatrixSolver(gram).solve(Problem(2.0 * labels[:, None] - 1, costs))
    expected = libsvm_scores(gram, labels, costs, None)
    assert abs((gram @ solution.coefficients + solution.intercepts)[:, 0] - expected).max() < 0.01


def test_stopping_short_draws_a_warning(monkeypatch, dna):
    monkeypatch.setattr(product_solver, "_MOST_PRODUCTS", 3)
    texts, labels = dna(60)
    with pytest.warns(rk.RatkernWarning, match="stopped before it converged"):
        on_table(ESTIMATED, Items(texts)).solve(dual.Problem(2.0 * labels[:, None] - 1, labels + 1))


def test_a_large_model_scores_through_a_streamed_table(monkeypatch, dna):
    kernel, support = rk.Normalized(rk.GappedKmer(5, 3, mismatches=1)), Items(dna(40)[0])
    coefficients, new = np.random.default_rng(0).normal(size=(40, 2)), Items(dna(9, seed=1)[0])
    expansion = scoring.Expansion(kernel, support, coefficients)
    monkeypatch.setattr(scoring, "_SECONDS_WORTH_SAVING", 0)
    monkeypatch.setattr(scoring, "feature_cost_of", lambda *_: FeatureCost())
    expected = kernel(new, support) @ coefficients
    monkeypatch.setattr(rk.Kernel, "gram", None)
    np.testing.assert_allclose(expansion(new, 1), expected, atol=1e-12)


def test_an_approximation_is_declared_everywhere(cli, fasta, tmp_path):
    data, path, spec = fasta(1500), tmp_path / "m.model", "Gaussian(Normalized(NGram(2)))"
    arguments = "train", data, "--label-from-id", "--kernel", spec, "--model", path
    trained = cli(*arguments, "--max-memory", "25M", "--cv", 2)
    assert trained.code == 0
    assert "warning: the matrix does not fit, so the model is approximate (Nyström" in trained.err
    assert "The model is approximate: Nyström" in cli("predict", path, data).err
    model, read = rk.load(path), rk.read(data, label_from_id=True)
    assert f"Nyström, with {len(model.support_)} landmarks" in model.approximation_
    against = model.kernel_(read, model.support_items_)
    gram = against @ np.linalg.pinv(against[model.support_], hermitian=True) @ against.T
    expected = libsvm_scores(gram, np.array(read.labels), np.ones(len(read)), None)
    assert abs(model.decision_function(read) - expected).max() < 0.01

    assert "Nyström" not in cli(*arguments).err
    assert rk.load(path).approximation_ is None

    refused = cli(*arguments, "--max-memory", "3M")
    assert refused.code == 1
    assert "even with an approximate kernel, needs 9.55 MB" in refused.err


@pytest.mark.parametrize("epsilon", [None, 0.2])
def test_the_last_active_items_are_settled_on_their_matrix(monkeypatch, dna, epsilon):
    sizes, on_matrix = [], FeatureSolver._on_matrix

    def watched(solver, members, *rest):
        sizes.append(len(members))
        on_matrix(solver, members, *rest)

    monkeypatch.setattr(FeatureSolver, "_on_matrix", watched)
    monkeypatch.setattr("ratkern.learn.solvers.features._ENTRIES_PER_CALL", 1)
    texts, labels = dna(300)
    kernel, targets, costs = rk.Normalized(rk.NGram(3, 1)), 2.0 * labels - 1, np.full(300, 3.0)
    solution = in_memory(kernel, Items(texts)).solve(Problem(targets[:, None], costs, epsilon))
    scores = (kernel(texts) @ solution.coefficients + solution.intercepts)[:, 0]
    assert abs(scores - libsvm_scores(kernel(texts), targets, costs, epsilon)).max() < 0.01
    assert max(sizes) > 10
