"""Training against a table of every window, for kernels that compare short windows."""

from functools import partial

import numpy as np

from ratkern._base.arrays import Floats, Ints
from ratkern._base.memory import fits
from ratkern.compute.costs import Seconds
from ratkern.compute.counts.occurrences import Sparse
from ratkern.compute.scheduling.tiles import thread_count
from ratkern.compute.windows.product import WindowProduct
from ratkern.kernels.base import Kernel
from ratkern.kernels.features import FeatureCost
from ratkern.kernels.items import Items, in_blocks
from ratkern.kernels.terms import feature_cost_of, terms_of
from ratkern.learn.solvers.dual import Solver
from ratkern.learn.solvers.projected_gradient import Product, ProductSolver

# Short n-grams give a matrix a few large eigenvalues, and those slow the descent.
_USUAL_PRODUCTS, _PRODUCTS_WITH_FEATURES = 80, 200
_LARGEST_TABLE = 2**28
_SYMBOLS_PER_BLOCK = 2e6


def _submatrix(kernel: Kernel, items: Items, members: Ints) -> Floats:
    return kernel.gram(items.take(members), None, 1)


def _sum_of_products(parts: list[tuple[Product, Floats]], vector: Floats) -> Floats:
    return np.asarray(sum(scale * product(scale * vector) for product, scale in parts))


def _through_features(matrix: Sparse, weights: Floats, vector: Floats) -> Floats:
    return np.asarray(matrix @ (weights * (matrix.T @ vector)))


def _product(kernel: Kernel, items: Items) -> Product:
    if (windows := kernel.weighted_windows) is None:
        features = kernel.weighted_features(items)
        return partial(_through_features, features.matrix, features.weights)
    strands = windows.strands_of(items)
    return WindowProduct(strands, windows.window, windows.weights, windows.emphasis_in(strands[0]))


def table_seconds(
    whole: Kernel, items: Items, machines: int, n_jobs: int | None, growth: float = 1
) -> float:
    """The time of `table_solver` on `growth` times these items, or infinity if it cannot serve."""
    terms = terms_of(whole)
    windows = [each for term in terms if (each := term.kernel.weighted_windows)]
    if not windows or items.has_automata or min(term.factor for term in terms) < 0:
        return np.inf
    others, sample = [term for term in terms if not term.kernel.weighted_windows], items.sample()
    if (counts := feature_cost_of(others, sample) if others else FeatureCost()) is None:
        return np.inf
    entries, symbols = sum(each.table_size for each in windows), growth * items.sizes.sum()
    samples = symbols / sample.sizes.sum()
    size = (4 + 8 * min(machines, thread_count(n_jobs))) * entries + (32 + 8 * len(terms)) * symbols
    if entries > _LARGEST_TABLE or not fits(size + samples * counts.size):
        return np.inf
    product = (
        Seconds.table_product_entry * entries
        + Seconds.table_product_symbol * symbols * len(windows)
        + Seconds.table_product_count * samples * counts.entries
    )
    products = machines * (_PRODUCTS_WITH_FEATURES if others else _USUAL_PRODUCTS)
    return float(samples * counts.seconds + products * product)


def table_solver(whole: Kernel, items: Items, n_jobs: int | None) -> Solver:
    """Terms that compare no windows, such as n-grams in a sum, go through their features."""
    terms = terms_of(whole)
    scales, diagonals = np.zeros((2, len(terms), len(items)))
    for members in in_blocks(np.arange(len(items)), items.sizes, _SYMBOLS_PER_BLOCK):
        block = items.take(members)
        for scale, diagonal, term in zip(scales, diagonals, terms, strict=True):
            scale[members] = np.sqrt(term.factor) * term.scale(block).floats()
            own = term.kernel.wide_diagonal(term.seen(block)).floats()
            diagonal[members] = scale[members] ** 2 * own
    products = (_product(term.kernel, term.seen(items)) for term in terms)
    parts = list(zip(products, scales, strict=True))
    name = "projected gradient on a table of every window"
    submatrix = partial(_submatrix, whole, Items(items.raw))
    solver = ProductSolver(partial(_sum_of_products, parts), diagonals.sum(axis=0), name, submatrix)
    solver.travels, solver.n_jobs = True, n_jobs
    return solver
