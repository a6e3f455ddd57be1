"""Two ways to the same support vector machine: LIBSVM on the matrix, or descent on features."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, SVR

from ratkern._base.arrays import Bools, Floats, Ints
from ratkern._base.errors import warn
from ratkern._base.memory import fits
from ratkern.compute.counts import Sparse
from ratkern.compute.descent import ACTIVE, RANDOM, VIOLATION, descend
from ratkern.compute.products import squared_norms
from ratkern.compute.tiles import in_threads
from ratkern.kernels.base import Kernel
from ratkern.kernels.items import Items
from ratkern.kernels.planner import count_pairs

_TOLERANCE = 1e-3
_MOST_PASSES = 3000
# Below this, LIBSVM is quick anyway, and it copes better with nearly parallel items.
_FEW_ITEMS = 1500


@dataclass(frozen=True)
class Problem:
    """One machine for each column of `targets`: signs, or numbers when there is an `epsilon`.

    `costs` is each item's C. An item of cost 0 takes no part, which is how a fold is left out.
    """

    targets: Floats
    costs: Floats
    epsilon: float | None = None

    def on(self, members: Ints) -> "Problem":
        costs = np.zeros(len(self.costs))
        costs[members] = self.costs[members]
        return Problem(self.targets, costs, self.epsilon)


@dataclass(frozen=True)
class Solution:
    """Output j scores x as the sum of `coefficients[i, j] * K(item i, x)`, plus `intercepts[j]`."""

    coefficients: Floats
    intercepts: Floats


# The coefficients of one output, its intercept, and whether it converged.
Column = tuple[Floats, float, bool]


class Solver:
    """Holds what was computed from the items, so that folds and values of C can share it."""

    name: str
    diagonal: Floats
    n_jobs: int | None

    def _trainer(self, members: Ints, problem: Problem) -> Callable[[Floats], Column]:
        raise NotImplementedError

    def scores(self, members: Ints, solution: Solution) -> Floats:
        raise NotImplementedError

    @property
    def featureless(self) -> Bools:
        return np.asarray(self.diagonal == 0)

    def solve(self, problem: Problem) -> Solution:
        members = np.flatnonzero(problem.costs > 0)
        train = self._trainer(members, problem)

        def solve_column(targets: Floats) -> Column:
            if problem.epsilon is None and np.ptp(targets) == 0:
                return np.zeros(len(targets)), float(targets[0]), True
            return train(targets)

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            targets = list(np.ascontiguousarray(problem.targets[members].T))
            columns = list(in_threads(solve_column, targets, self.n_jobs, "Training"))
        found, intercepts, converged = zip(*columns, strict=True)
        if not all(converged):
            warn("the solver stopped before it converged; try a smaller C, or a normalised kernel")
        coefficients = np.zeros(problem.targets.shape)
        coefficients[members] = np.transpose(found)
        return Solution(coefficients, np.array(intercepts))

    def out_of_fold(self, problem: Problem, folds: list[tuple[Ints, Ints]]) -> Floats:
        """Each item's scores from the machine that was trained without its fold."""
        scores = np.zeros(problem.targets.shape)
        for train, test in folds:
            scores[test] = self.scores(test, self.solve(problem.on(train)))
        return scores


def _typical(diagonal: Floats) -> float:
    return float(np.abs(diagonal / len(diagonal)).sum()) or 1.0


class MatrixSolver(Solver):
    def __init__(self, gram: Floats, n_jobs: int | None = None, name: str = "LIBSVM") -> None:
        self.gram, self.diagonal, self.n_jobs, self.name = gram, gram.diagonal(), n_jobs, name

    def _trainer(self, members: Ints, problem: Problem) -> Callable[[Floats], Column]:
        gram = self.gram if len(members) == len(self.gram) else self.gram[np.ix_(members, members)]
        # LIBSVM caches values in single precision. K / s with C * s is the same problem.
        scale = _typical(self.diagonal[members])
        scale = 1.0 if 1e-3 < scale < 1e3 else scale
        gram = gram if scale == 1 else gram / scale
        options = {"kernel": "precomputed", "tol": _TOLERANCE, "max_iter": 10**6 + 200 * len(gram)}

        def train(targets: Floats) -> Column:
            epsilon = problem.epsilon
            machine = SVC(**options) if epsilon is None else SVR(epsilon=epsilon, **options)
            with config_context(assume_finite=True):
                machine.fit(gram, targets, sample_weight=problem.costs[members] * scale)
            coefficients = np.zeros(len(members))
            coefficients[machine.support_] = machine.dual_coef_[0] / scale
            return coefficients, machine.intercept_[0], machine.fit_status_ == 0

        return train

    def scores(self, members: Ints, solution: Solution) -> Floats:
        return self.gram[members] @ solution.coefficients + solution.intercepts


class FeatureSolver(Solver):
    name = "coordinate descent on features"

    def __init__(self, vectors: Sparse, n_jobs: int | None = None) -> None:
        self.vectors, self.n_jobs = vectors, n_jobs
        self.diagonal = squared_norms(vectors, np.ones(vectors.shape[1]))

    def _trainer(self, members: Ints, problem: Problem) -> Callable[[Floats], Column]:
        rows = self.vectors if len(members) == len(self.diagonal) else self.vectors[members]
        norms, costs = self.diagonal[members], problem.costs[members]
        data = rows.data, rows.indices.astype(np.uint32), rows.indptr.astype(np.int64), norms
        settings = float(problem.epsilon or 0), 0.1 * _typical(norms), _TOLERANCE / 2

        def train(targets: Floats) -> Column:
            is_regression = problem.epsilon is not None
            lower = np.where(is_regression | (targets < 0), -costs, 0.0)
            upper = np.where(is_regression | (targets > 0), costs, 0.0)
            coefficients, weights = np.zeros(len(members)), np.zeros(rows.shape[1])
            order, state = np.arange(len(members)), np.zeros(5)
            state[ACTIVE], state[VIOLATION], state[RANDOM] = len(members), np.inf, 1
            arguments: list[Any] = [*data, targets, lower, upper, *settings, 10 * len(members)]
            arguments += [coefficients, weights, order, state]
            # Short calls let Ctrl-C through.
            converged = any(descend(*arguments) for _ in range(_MOST_PASSES // 10))
            residuals = targets - rows @ weights
            return (
                coefficients,
                _intercept(residuals, coefficients, lower, upper, settings[0]),
                converged,
            )

        return train

    def scores(self, members: Ints, solution: Solution) -> Floats:
        weights = self.vectors.T @ solution.coefficients
        return np.asarray(self.vectors[members] @ weights + solution.intercepts)


def _intercept(
    residuals: Floats, coefficients: Floats, lower: Floats, upper: Floats, epsilon: float
) -> float:
    """The middle of the range that the optimality conditions allow, as LIBSVM takes it."""
    at_least = (residuals - np.where(coefficients >= 0, epsilon, -epsilon))[coefficients < upper]
    at_most = (residuals + np.where(coefficients <= 0, epsilon, -epsilon))[coefficients > lower]
    return float(at_least.max() + at_most.min()) / 2


def solver_for(kernel: Kernel, items: Items, machines: int, n_jobs: int | None) -> Solver:
    """The quicker solver for training this many machines on these items."""
    pairs = count_pairs(len(items))
    route, load = kernel._route(items, pairs), kernel._load(items)
    if load and load.fits and len(items) > _FEW_ITEMS:
        by_features = load.seconds + machines * load.entries * 6e-8
        by_matrix = route.seconds(pairs) + machines * pairs * 2e-8
        if by_features < by_matrix or not fits(16 * len(items) ** 2):
            return FeatureSolver(kernel._features(items).vectors()[0], n_jobs)
    return MatrixSolver(kernel._gram(items, None, n_jobs), n_jobs, f"{route.name}, then LIBSVM")
