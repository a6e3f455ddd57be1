"""The decorators behind every compiled loop."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import types
from numba.core.caching import FunctionCache, NullCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from ratkern._base.progress import note

Function = TypeVar("Function", bound=Callable[..., Any])

# Full fastmath assumes that there are no infinities, which log and tropical weights need.
_OPTIONS = {"nopython": True, "nogil": True, "fastmath": {"contract"}, "error_model": "numpy"}
# Each wrapper holds one more copy of the loop, which must be optimised too.
_OPTIONS |= {"no_cfunc_wrapper": True}
_INLINED = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
# Counting the references to an array is an atomic operation, which can cost more than using it.
BORROWING = _INLINED | {"_nrt": False}


class Announcer(NullCache):  # type: ignore[misc]
    """The cache where no folder is writable. It explains, once, the wait of a first run.

    A listener to Numba's events would hear the user's own compilations too.
    """

    has_spoken = False

    def load_overload(self, signature: Any, context: Any) -> Any:
        if not Announcer.has_spoken:
            Announcer.has_spoken = True
            note("Compiling for this processor; later runs reuse the result")


class _HealingCache(FunctionCache):  # type: ignore[misc]
    """A kill or a full disk can leave a file cut short, which would fail every later run."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba's own method first imports its whole compiler, which doubles a short run. Code
            # that is compiled already needs only the runtime, as long as it hashes no text.
            rtsys.initialize(context)
            found = self._load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            found = None
            with suppress(OSError):
                self.flush()
        return found or Announcer().load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        # The loop is compiled, so a cache that cannot be written costs only the next run's time.
        with suppress(Exception):
            super().save_overload(signature, result)


class _Loop(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Numba would compile a copy for each constant passed. LLVM folds them in any case.
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


class _Helper(_Loop):
    def __call__(self, *arguments: Any) -> Any:
        # There is no wrapper to call, and Numba would crash.
        raise TypeError(f"only a compiled loop can call {self.__name__}")


def compiled(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache on disk where a folder is writable."""
    dispatcher = _Loop(function, {}, _OPTIONS)
    try:
        dispatcher._cache = _HealingCache(function)
    except RuntimeError:
        dispatcher._cache = Announcer()
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Mark a small helper of compiled loops, so that it costs no call. Python cannot call it."""
    return cast(Function, _Helper(function, {}, _INLINED))


def borrowing(function: Function) -> Function:
    """Mark an inlined helper that makes no array and returns none."""
    return cast(Function, _Helper(function, {}, BORROWING))
