"""The time that a search has spent."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba.core import event

from ratkern._base.arrays import Floats


def _clocks() -> Floats:
    return np.array([time.monotonic(), time.process_time()])


class Stopwatch(event.Listener):  # type: ignore[misc]
    """Leaves out compiling and waiting for a core, so a first run or busy machine tries as much."""

    def __init__(self) -> None:
        self._began = self._paused = _clocks()
        self._depth = 0

    def on_start(self, _: Any) -> None:
        if not self._depth:
            self._paused = _clocks()
        self._depth += 1

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if not self._depth:
            self._began = self._began + _clocks() - self._paused

    def seconds(self) -> float:
        return float((_clocks() - self._began).min())


@contextmanager
def stopwatch() -> Iterator[Stopwatch]:
    with event.install_listener("numba:compiler_lock", Stopwatch()) as watch:
        yield watch
