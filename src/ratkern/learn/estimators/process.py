"""Gaussian process regression."""

import copy
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from ratkern._base.arrays import Floats, Ints
from ratkern._base.errors import RatkernError
from ratkern._base.progress import note
from ratkern.kernels.algebra import Normalized
from ratkern.kernels.base import Kernel
from ratkern.kernels.items import Items, ItemsLike
from ratkern.kernels.parameters import flag
from ratkern.kernels.terms import terms_of
from ratkern.learn.estimators.base import kernel_for, symbols_in
from ratkern.learn.estimators.defaults import affordable, process_kernels
from ratkern.learn.estimators.folds import stratified_folds
from ratkern.learn.estimators.regressor import KernelRegressor
from ratkern.learn.models.labels import numbers_for
from ratkern.learn.models.process import ProcessModel
from ratkern.learn.models.symbols import reading_of
from ratkern.learn.solvers.evidence import maximise
from ratkern.learn.solvers.indefinite import require_symmetry
from ratkern.learn.solvers.matrices import Matrices
from ratkern.learn.solvers.posterior import posterior

_ITEMS_FOR_WEIGHTS, _ITEMS_FOR_PARAMETERS = 1500, 600
_CONTINUOUS = "decay", "gamma", "beta"
_RATIOS, _MOST_MOVES = (2.0, 1.3), 8


class RationalGP(KernelRegressor):
    """A Gaussian process: a number for each item, with a standard deviation.

    The targets are their mean `intercept_`, plus a function of covariance `kernel_`, plus noise of
    variance `noise_`. The last two maximise the marginal likelihood. Past 12,000 items, or what
    memory holds, the model is approximate, and `approximation_` says how.

    Parameters
    ----------
    kernel
        By default, a sum of kernels that suit the items.
    normalize
        Normalise the kernel that is given, or each of its terms if their weights are chosen.
    optimize
        Also choose the weights of a sum, and each `decay`, `gamma` and `beta`.
        Otherwise the kernel that is given is only multiplied by a factor.
    n_jobs
        Threads. By default, one for each core.

    Examples
    --------
    >>> import ratkern as rk
    >>> X, y = ["a", "aa", "aab", "aaab", "b", "bb"], [1.1, 1.9, 2.0, 3.1, 0.1, -0.1]
    >>> model = rk.RationalGP(rk.NGram(n=1), normalize=False).fit(X, y)
    >>> mean, std = model.predict(["aab", "cccc"], return_std=True)
    >>> mean.round().tolist(), bool(std[0] < std[1])
    ([2.0, 1.0], True)
    """

    _model_class = ProcessModel
    _projection: Floats | None = None
    _root: Floats | None = None

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        normalize: bool = True,
        optimize: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.normalize = normalize
        self.optimize = optimize
        self.n_jobs = n_jobs

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_root"}

    def fit(self, X: ItemsLike, y: ArrayLike) -> Self:
        """Train on items X with numbers y."""
        items = Items.of(X)
        targets = numbers_for(items, y, "y")
        if not np.ptp(targets):
            raise RatkernError(f"every label is {targets[0]:g}, so there is nothing to learn")
        kernel, noise = _likeliest(self, X, items, targets)
        note(f"Kernel: {kernel!r:.500}")
        _condition(self, kernel, noise, items, targets)
        self.reading_ = reading_of(X, items)
        note(f"Noise: standard deviation {self.noise_**0.5:.3g}")
        return self

    @overload
    def predict(self, X: ItemsLike, return_std: Literal[False] = False) -> Floats: ...

    @overload
    def predict(self, X: ItemsLike, return_std: Literal[True]) -> tuple[Floats, Floats]: ...

    def predict(self, X: ItemsLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The mean for each item and, if asked, the standard deviation of a new observation."""
        model, items = self.__model__(), Items.of(X)
        if not return_std:
            return model.decisions(items)
        assert isinstance(model, ProcessModel)
        deviations, self._root = model.deviations(items), model.root
        return model.decisions(items), deviations


def _condition(
    process: RationalGP, kernel: Kernel, noise: float, items: Items, targets: Floats
) -> None:
    found = posterior(kernel, items, targets - targets.mean(), noise, process.n_jobs)
    process.__dict__.update(
        kernel_=kernel,
        noise_=found.noise,
        support_=found.support,
        support_items_=items.take(found.support).raw,
        dual_coef_=found.coefficients[None],
        intercept_=np.array([targets.mean()]),
        approximation_=found.approximation,
        _projection=found.projection,
        _root=found.root,
        _expansion=None,
    )


def _likeliest(
    process: RationalGP, X: ItemsLike, items: Items, targets: Floats
) -> tuple[Kernel, float]:
    """The covariance and the noise, in the targets' units. They are chosen on a sample."""

    def sampled(most: int) -> tuple[Matrices, Floats]:
        members = np.sort(np.random.RandomState(0).permutation(len(items))[: affordable(most)])
        return Matrices(items.take(members), process.n_jobs), targets[members, None]

    whole, (matrices, some) = kernel_for(process, X, items), sampled(_ITEMS_FOR_WEIGHTS)
    if whole.is_distance:
        raise RatkernError(f"a process needs a similarity, but {whole!r:.100} is a distance")
    if not whole.is_symmetric:
        require_symmetry(matrices(whole), matrices.items)
    kernels = [whole]
    if process.kernel is None:
        kernels = process_kernels(matrices, symbols_in(X, items), whole)
    elif flag(process, "optimize"):
        kernels = _climbed(
            _terms(process.kernel, process.normalize), *sampled(_ITEMS_FOR_PARAMETERS)
        )

    grams, variance = [*map(matrices, kernels)], float(some.var() or targets.var())
    if not any(gram.any() for gram in grams):
        raise RatkernError(
            f"no item has any feature under {whole!r:.200}: "
            "they are too short for it, or outside its alphabet"
        )
    evidence = maximise(grams, some, 0.02 if len(kernels) > 1 else 1e-8)
    if len(kernels) > 1 and (total := evidence.sum_of(kernels)):
        return variance * total, variance * evidence.noise
    best = int(evidence.shares.argmax())
    scale = float(f"{variance * evidence.weights[best]:.6g}")
    return scale * kernels[best], variance * evidence.noise


def _terms(kernel: Kernel, normalize: bool) -> list[Kernel]:
    """The kernels of a plain sum, without their factors."""
    terms = terms_of(
        copy.deepcopy(kernel),
        lambda term: not any(each.scales or each.views for each in term.kernel.summands()),
    )
    kernels = [term.kernel for term in terms]
    return [Normalized(each) if normalize and not each.is_normalized else each for each in kernels]


def _continuous(kernels: list[Kernel]) -> Iterator[tuple[int, str]]:
    for at, kernel in enumerate(kernels):
        for name, value in kernel.get_params().items():
            if name.rpartition("__")[2] in _CONTINUOUS and isinstance(value, int | float) and value:
                yield at, name


def _climbed(kernels: list[Kernel], matrices: Matrices, targets: Floats) -> list[Kernel]:
    """Scale one parameter at a time for as long as the marginal likelihood rises."""
    if not (parameters := list(_continuous(kernels))):
        return kernels
    best = maximise([*map(matrices, kernels)], targets).log_likelihood

    def improves(at: int, name: str, factor: float) -> bool:
        nonlocal best, kernels
        value = float(f"{factor * kernels[at].get_params()[name]:.2g}")
        # A value may be out of range, or make the kernel overflow.
        with suppress(RatkernError):
            tried = kernels.copy()
            tried[at] = copy.copy(tried[at]).set_params(**{name: value})
            if (found := maximise([*map(matrices, tried)], targets).log_likelihood) > best + 0.1:
                best, kernels = found, tried
                return True
        return False

    for ratio in _RATIOS:
        for parameter in parameters:
            for factor in ratio, 1 / ratio:
                moves = 0
                while moves < _MOST_MOVES and improves(*parameter, factor):
                    moves += 1
                if moves:
                    break
    return kernels


def out_of_fold(
    process: RationalGP, items: Items, targets: Floats, folds: int, groups: Ints | None
) -> tuple[Floats, Floats]:
    """Each item's mean and deviation without its fold, under the fitted kernel and noise."""
    found, part = np.zeros((2, len(items))), copy.copy(process)
    for train, test in stratified_folds(np.zeros(len(items), np.intp), folds, groups):
        _condition(part, process.kernel_, process.noise_, items.take(train), targets[train])
        found[:, test] = part.predict(items.take(test), return_std=True)
    return found[0], found[1]
