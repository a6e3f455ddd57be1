"""The model of a Gaussian process, and its part of the model file."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import lapack, solve_triangular

from ratkern._base.arrays import Array, Floats
from ratkern._base.errors import RatkernError
from ratkern.kernels.base import Kernel
from ratkern.kernels.items import Items, ItemsLike
from ratkern.kernels.terms import terms_of
from ratkern.learn.models import svm
from ratkern.learn.models.model import Model, checked_array
from ratkern.learn.models.predictions import Predictions

_ITEMS_PER_BLOCK = 1024


def covariance_root(
    kernel: Kernel, items: Items, noise: float, n_jobs: int | None
) -> Floats | None:
    """The lower Cholesky factor of the matrix plus noise. None if that is not definite."""
    covariance = kernel.gram(items, None, n_jobs)
    covariance[np.diag_indices(len(items))] += noise
    root, is_indefinite = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    return None if is_indefinite else root


@dataclass(kw_only=True, eq=False, repr=False)
class ProcessModel(svm.SupportVectorModel):
    """Its mean is that of a support vector machine. The variance at x is K(x, x) + `noise_`, less
    the squared norm of K(x, support) under the inverse of `root`, or under `projection`.

    The root is as large as the matrix, so it is not stored, but made again when it is needed.
    """

    noise_: float
    projection: Floats | None = None
    root: Floats | None = None

    def _whitened(self, values: Floats) -> Floats:
        if self.projection is not None:
            return values @ self.projection
        if self.root is None:
            support, n_jobs = Items(self.support_items_), self.parameters.get("n_jobs")
            self.root = covariance_root(self.kernel_, support, self.noise_, n_jobs)
        if self.root is None:
            raise RatkernError("the model is damaged: its covariance is not positive definite")
        return np.asarray(solve_triangular(self.root, values.T, lower=True, check_finite=False).T)

    def deviations(self, X: ItemsLike) -> Floats:
        items, support = Items.of(X), Items(self.support_items_)
        variances = self.kernel_.wide_diagonal(items).floats().copy()
        # A normalised term is 0 for an item without its features, of which it knows least of all.
        for term in terms_of(self.kernel_, lambda term: not term.kernel.is_normalized):
            if term.kernel.is_normalized and not (term.scales or term.views):
                is_blank = term.kernel.wide_diagonal(items).mantissa == 0
                variances += is_blank * term.factor * term.kernel.summands()[0].factor
        for first in range(0, len(items), _ITEMS_PER_BLOCK):
            members = np.arange(first, min(first + _ITEMS_PER_BLOCK, len(items)))
            values = self.kernel_.gram(items.take(members), support, self.parameters.get("n_jobs"))
            variances[members] -= np.square(self._whitened(values)).sum(axis=1)
        return np.asarray(np.sqrt(variances.clip(min=0) + self.noise_))

    def extra_columns(self, X: ItemsLike, predictions: Predictions) -> dict[str, Floats]:
        return {"std": self.deviations(X)}

    def facts(self) -> dict[str, str]:
        basis = self.approximation_ or f"{len(self.support_):,} items"
        noise = f"noise of standard deviation {self.noise_**0.5:.3g}"
        return super().facts() | {"Model": f"{self.kind}, {basis}, {noise}"}


def dump(model: ProcessModel) -> tuple[dict[str, Any], dict[str, Array]]:
    body, arrays = svm.dump(model)
    arrays["noise"] = np.array([model.noise_])
    return body, arrays | ({} if model.projection is None else {"projection": model.projection})


def restore(base: Model, body: dict[str, Any], arrays: dict[str, Array]) -> ProcessModel:
    (noise,) = checked_array(arrays, "noise", "f", 1).tolist()
    if noise <= 0:
        raise ValueError("the noise is not positive")
    model = ProcessModel(**vars(svm.restore(base, body, arrays)), noise_=noise)
    if model.approximation_:
        shape = len(model.support_), arrays["projection"].shape[-1]
        model.projection = checked_array(arrays, "projection", "f", *shape)
    return model
