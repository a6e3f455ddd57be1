"""Stopping quietly: at Ctrl-C, and when the reader of standard output has gone."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ratkern._base.errors import RatkernError
from ratkern._base.interrupts import handling_interrupts

# What a shell reports for a program that such a signal ended.
_INTERRUPTED, _BROKEN_PIPE = 130, 141


def _discard_output() -> None:
    """Python flushes standard output again as it exits, and would complain a second time."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def stopping_quietly() -> Iterator[None]:
    """Ctrl-C ends the process there and then. Python's own handler would wait for LIBSVM, LAPACK
    or the compiler to return, and no output depends on unwinding to stay whole.
    """
    try:
        with handling_interrupts(signal.SIG_DFL, instead_of=signal.default_int_handler):
            try:
                yield
            finally:
                if sys.stdout:
                    sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        _discard_output()
        sys.exit(_BROKEN_PIPE)
    except OSError as error:
        # Files are written through `replacing`, which explains its own failures.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        _discard_output()
        raise RatkernError(f"cannot write the output: {error.strerror}") from error
