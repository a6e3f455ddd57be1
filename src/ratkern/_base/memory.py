"""Refusing, before it starts, a job that would run out of memory."""

import psutil

from ratkern._base.errors import RatkernError

_SHARE_OF_AVAILABLE = 0.75
_ALWAYS_FITS = 32 * 2**20


def fits(size: float) -> bool:
    """Whether `size` more bytes may be allocated."""
    return size <= _ALWAYS_FITS or size <= _SHARE_OF_AVAILABLE * psutil.virtual_memory().available


def require_memory(size: float, what: str, way_out: str) -> None:
    if not fits(size):
        raise RatkernError(f"{what} needs {size / 1e9:,.3g} GB, more than is free; {way_out}")
