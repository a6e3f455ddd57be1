"""What Ctrl-C does on the command line: it ends the process there and then.

Python's own handler would wait for LIBSVM, LAPACK, the compiler and every thread.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any


@contextmanager
def _handling(handler: Any, instead_of: Any) -> Iterator[None]:
    """Any other handler, such as an application's own, is left in place."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not instead_of:
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, instead_of)


def ending_at_once() -> AbstractContextManager[None]:
    return _handling(signal.SIG_DFL, instead_of=signal.default_int_handler)


def before_ending(tidy: Callable[[], None]) -> AbstractContextManager[None]:
    """Under `ending_at_once`, where no `finally` runs, call `tidy` first."""

    def end(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        tidy()
        signal.raise_signal(number)

    return _handling(end, instead_of=signal.SIG_DFL)
