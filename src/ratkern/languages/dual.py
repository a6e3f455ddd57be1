"""The dual problem of a support vector machine that has no separate intercept.

LIBSVM always fits an intercept that costs nothing, and keeps the kernel in single precision. Here
the bias is a feature like any other, and raw subsequence counts span many orders of magnitude, so
the problem is solved by an interior-point method, which no scaling of the examples disturbs.
"""

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from ratkern._base.arrays import Floats

_STEPS = 200
_SETTLED = 1e-9
_NEGLIGIBLE = 1e-7
_TOLERANCE = 1e-4
_RIDGE = 1e-13  # Keeps the factorisation alive where two examples have the same features.


def solve_dual(gram: Floats, signs: Floats, ceilings: Floats) -> Floats | None:
    """Minimise ½ αᵀQα - Σα over 0 ≤ α ≤ ceilings, where Q[i, j] = signs[i] signs[j] gram[i, j].

    Infinite ceilings ask for a hard margin. The answer is None if no optimum was found, as happens
    when no hard margin exists.
    """
    sizes = np.maximum(np.diag(gram), np.finfo(float).tiny ** 0.25)
    products = gram * signs * signs[:, None]
    with np.errstate(all="ignore"):
        try:
            alphas = _follow_central_path(products, sizes, ceilings)
            exact = _snapped(products, sizes, ceilings, alphas)
        except (LinAlgError, ValueError):
            return None
        return next((a for a in (exact, alphas) if _is_optimal(products, sizes, ceilings, a)), None)


def _follow_central_path(products: Floats, sizes: Floats, ceilings: Floats) -> Floats:
    """Row 0 of `room` and `price` belongs to the bound α ≥ 0, and row 1 to the ceiling."""
    bounds = 2 if np.isfinite(ceilings).all() else 1
    side = np.array([[1.0], [-1.0]])[:bounds]
    start = np.minimum(1 / sizes, ceilings / 2)
    room = np.stack([start, ceilings - start])[:bounds]
    # Each product room * price shrinks from the same start, so that all examples settle together.
    price = start / room
    for _ in range(_STEPS):
        excess = products @ room[0] - 1
        residual = np.abs(excess - (side * price).sum(axis=0)).max()
        unsettled = np.minimum(room / start, price).max()
        if unsettled < (_SETTLED if residual < _NEGLIGIBLE else _RIDGE):
            break
        if (room[0] * sizes).max() > 1 / _RIDGE:
            break  # Diverging: the scores are already lost in rounding.
        factor = _factor(products, (price / room).sum(axis=0) + _RIDGE * sizes)
        gap = (room * price / start).mean()
        target = np.zeros_like(room)
        for predicting in (True, False):
            room_step = side * cho_solve(factor, (side * target / room).sum(axis=0) - excess)
            price_step = (target - price * room_step) / room - price
            length = 1 / max(1.0, (-room_step / room).max(), (-price_step / price).max())
            if predicting:  # Mehrotra's rule
                after = (room + length * room_step) * (price + length * price_step) / start
                centring = max((after.mean() / gap) ** 3, 1e-3)
                target = centring * gap * start - length * room_step * price_step
        room = room + 0.99 * length * room_step
        price = price + 0.99 * length * price_step
    return np.asarray(room[0])


def _factor(matrix: Floats, diagonal: Floats) -> tuple[Floats, bool]:
    shifted = matrix.copy()
    shifted[np.diag_indices_from(shifted)] += diagonal
    factor, lower = cho_factor(shifted.T, overwrite_a=True)
    return factor, lower


def _snapped(products: Floats, sizes: Floats, ceilings: Floats, alphas: Floats) -> Floats:
    """Put on its bound whatever is next to it, and solve again for the rest."""
    near = _NEGLIGIBLE * np.minimum(1 / sizes, ceilings)
    snapped = np.where(alphas < near, 0.0, np.where(ceilings - alphas < near, ceilings, alphas))
    free = np.flatnonzero((snapped > 0) & (snapped < ceilings))
    if len(free):
        factor = _factor(products[np.ix_(free, free)], _RIDGE * sizes[free])
        snapped[free] += cho_solve(factor, 1 - products[free] @ snapped)
    return np.clip(snapped, 0, ceilings)


def _is_optimal(products: Floats, sizes: Floats, ceilings: Floats, alphas: Floats) -> bool:
    """The Karush-Kuhn-Tucker conditions, in units of the score."""
    excess = products @ alphas - 1
    near = _TOLERANCE * np.minimum(1 / sizes, ceilings)
    may_not_rise = (excess > -_TOLERANCE) | (ceilings - alphas < near)
    may_not_fall = (excess < _TOLERANCE) | (alphas < near)
    return bool((may_not_rise & may_not_fall).all())
