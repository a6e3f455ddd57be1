"""`tune`: choose the kernel and C from the training data."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone

from ratkern._base.arrays import Ints
from ratkern._base.errors import RatkernError, RatkernWarning
from ratkern._base.progress import note, progress
from ratkern.compute.costs import on_typical_core
from ratkern.kernels.base import Kernel
from ratkern.kernels.items import Items, ItemsLike
from ratkern.learn.estimators.base import kernel_for, looked_for, symbols_in
from ratkern.learn.estimators.classifier import RationalSVC
from ratkern.learn.estimators.regressor import RationalSVR
from ratkern.learn.estimators.task import costs_of, task_of
from ratkern.learn.estimators.training import train
from ratkern.learn.tuning.candidates import Candidate, fixed, starting_points
from ratkern.learn.tuning.criteria import metric_of
from ratkern.learn.tuning.groups import GroupsLike, groups_of, homologues, warn_of_lone_classes
from ratkern.learn.tuning.leaderboard import Trial, Tuning
from ratkern.learn.tuning.rounds import Pool
from ratkern.learn.tuning.search import Search

DEFAULT_BUDGET = 30
_BUDGETS_IN_A_FIT = 4


def tune(
    X: ItemsLike,
    y: Any = None,
    model: RationalSVC | RationalSVR | None = None,
    *,
    budget: float = DEFAULT_BUDGET,
    groups: GroupsLike = None,
    kernels: Sequence[Kernel] | None = None,
    C: float | None = None,
) -> Tuning:
    """Search kernel families, their parameters, their sums and C by cross-validation on X.

    Parameters
    ----------
    X
        The items: strings, lists of tokens or automata, or a `Dataset`.
    y
        The labels. By default, those that X was read with.
    model
        The estimator whose other parameters hold throughout; `RationalSVC()` by default.
        If it has a kernel, only C is searched.
    budget
        The work of the search, in seconds on one typical core. It is counted and not timed, so
        every run chooses the same model. Fitting the winner comes on top.
    groups
        Items of one group stay in one fold. Give a group for each item, the name of a column that
        X was read with, `"chromosome"` (from ids such as chr1:5-90), `"similar"` or `"none"`.
        Proteins are grouped by similarity unless you say otherwise.
    kernels
        Try only these, and sums of them.
    C
        Keep C at this value.

    Returns
    -------
    Tuning
        It has the winner, fitted on all of X, as `model`, and a `leaderboard`.

    Examples
    --------
    >>> import ratkern as rk
    >>> X = ["ab" * n for n in range(2, 12)] + ["a" * n + "b" * n for n in range(2, 12)]
    >>> found = rk.tune(X, [0] * 10 + [1] * 10, kernels=[rk.NGram(n=1), rk.NGram(n=2)])
    >>> found.model.kernel, found.metric, found.leaderboard[0].score
    (NGram(n=2), 'auc', 1.0)
    >>> found.model.predict(["ababab", "aaabbb"])
    array([0, 1])
    """
    y = getattr(X, "labels", None) if y is None else y
    if y is None:
        raise RatkernError("the items have no labels; give them as y")
    items = Items.of(X)
    X = X if hasattr(X, "ids") else items
    model = RationalSVC() if model is None else model
    numbered = groups_of(X, items, groups, getattr(model, "n_jobs", None))
    found = choose(X, y, model, budget, numbered, groups is None, kernels, C)
    with trusting_the_search():
        train(found.model, X, y, groups=numbered)
    return found


@contextmanager
def trusting_the_search() -> Iterator[None]:
    """The winner was scored with the very solver that fits it, indefinite or not, at that C."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the kernel is indefinite|C is too small", RatkernWarning)
        yield


@contextmanager
def _counting_work() -> Iterator[None]:
    """Estimates are those of a typical core, whatever this one is."""
    token = on_typical_core.set(True)
    try:
        yield
    finally:
        on_typical_core.reset(token)


def _given(model: Any, kernels: Sequence[Kernel] | None) -> list[Candidate]:
    if kernels is None:
        kernels = [] if model.kernel is None else [model.kernel]
    elif model.kernel is not None:
        raise RatkernError("give either a model that has a kernel, or kernels to choose from")
    elif not isinstance(kernels, Sequence) or not kernels:
        raise RatkernError("kernels must be a list of one kernel or more")
    for kernel in kernels:
        if not isinstance(kernel, Kernel):
            raise RatkernError(f"{kernel!r:.60} is not a kernel, such as NGram(n=3)")
    return [fixed(kernel) for kernel in dict.fromkeys(kernels)]


def choose(
    X: ItemsLike,
    y: Any,
    model: Any,
    budget: float,
    groups: Ints | None,
    may_group: bool,
    kernels: Sequence[Kernel] | None = None,
    C: float | None = None,
) -> Tuning:
    """`tune`, short of fitting the winner. Unless it `may_group`, proteins stay ungrouped too."""
    # A LanguageSVM is a RationalSVC, but lacks the parameters of the solver that scores trials.
    if not isinstance(model, RationalSVC | RationalSVR) or not hasattr(model, "indefinite"):
        raise RatkernError(
            f"only a RationalSVC or a RationalSVR can be tuned, not {model!r:.60}; "
            "scikit-learn's GridSearchCV takes any estimator"
        )
    if not isinstance(budget, int | float | np.number) or not budget > 0:
        raise RatkernError(f"the budget must be a number of seconds above 0, not {budget!r:.40}")
    items, given, model = Items.of(X), _given(model, kernels), clone(model)
    if C is not None:
        costs_of(model.set_params(C=C), items, None)
    task = task_of(model.set_params(C=1), items, y)
    symbols = symbols_in(X, items)
    if groups is None:
        task.warn_of_lone_items()
    if groups is not None:
        warn_of_lone_classes(task, groups)
    elif may_group and symbols == "protein" and not items.has_automata:
        groups = homologues(items, task, model.n_jobs)
    pool = Pool(items, task, groups, model.indefinite, model.n_jobs)

    looked = None if given else looked_for(model, X, items, task)

    def as_trained(kernel: Kernel) -> Kernel:
        return kernel if kernel == looked else kernel_for(model.set_params(kernel=kernel), X, items)

    with (
        warnings.catch_warnings(action="ignore", category=RatkernWarning),
        progress("Tuning", min(budget, 1e6)) as advance,
        _counting_work(),
    ):
        longest_fit = np.inf
        if not given:
            untuned = pool.estimate(looked or kernel_for(model, X, items)).seconds
            longest_fit = max(_BUDGETS_IN_A_FIT * budget, 2 * untuned if untuned < np.inf else 0)
        search = Search(pool, as_trained, C, budget, longest_fit, advance)
        winner = search.run(given or starting_points(symbols, items, looked), is_open=not given)
        note(f"Tried {len(search.results):,} kernels in {search.spent:.1f} s of work")

    ranked = sorted(
        search.results.values(), key=lambda each: (each is not winner, -each.size, each.merit.rank)
    )
    trials = [Trial(each.candidate.kernel, each.C, each.merit.score, each.size) for each in ranked]
    model.set_params(kernel=winner.candidate.kernel, C=winner.C)
    if winner.candidate.kernel == looked and not looked.is_normalized:
        model.set_params(normalize=False)
    return Tuning(model, trials, metric_of(task))
