"""The decorators behind every compiled loop."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Full fastmath assumes that there are no infinities, which log and tropical weights need.
_OPTIONS = {"nogil": True, "fastmath": {"contract"}, "error_model": "numpy"}


def compiled(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache on disk where a folder is writable."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Mark a small helper of compiled loops, so that it costs no call."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))
