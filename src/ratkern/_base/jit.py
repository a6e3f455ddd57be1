"""The decorators behind every compiled loop."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from ratkern._base.progress import note

Function = TypeVar("Function", bound=Callable[..., Any])

# Full fastmath assumes that there are no infinities, which log and tropical weights need.
_OPTIONS = {"nogil": True, "fastmath": {"contract"}, "error_model": "numpy"}


class Announcer(event.Listener):  # type: ignore[misc]
    """Explains, once, the wait of a first run. Loading from the cache is no such event."""

    has_spoken = False

    def on_start(self, started: Any) -> None:
        is_ours = started.data["dispatcher"].py_func.__module__.startswith("ratkern.")
        if is_ours and not Announcer.has_spoken:
            Announcer.has_spoken = True
            note("Compiling for this processor; later runs reuse the result")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", Announcer())


def compiled(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache on disk where a folder is writable."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Mark a small helper of compiled loops, so that it costs no call."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))
