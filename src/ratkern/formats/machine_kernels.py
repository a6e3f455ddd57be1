"""`Rational` and `Factored` as users meet them: their machine may also come from a file."""

import os
from typing import Any

from ratkern._base.errors import RatkernError
from ratkern.automata.machine import Transducer
from ratkern.formats.machines import read_machine
from ratkern.formats.source import PathLike
from ratkern.kernels import factored, rational


class _Readable(rational.MachineKernel):
    def __init__(self, machine: Transducer | PathLike, **reading: Any) -> None:
        """`reading` holds the options of `read_machine`, such as `semiring="real"`."""
        if isinstance(machine, str | os.PathLike):
            machine = read_machine(machine, **reading)
        elif reading:
            raise RatkernError(f"{type(self).__name__}: only a file takes {', '.join(reading)}")
        super().__init__(machine)


class Rational(_Readable, rational.Rational):
    __doc__ = rational.Rational.__doc__


class Factored(_Readable, factored.Factored):
    __doc__ = factored.Factored.__doc__
