"""Kernel values that may lie beyond the range of a double."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ratkern._base.arrays import Floats, Ints
from ratkern._base.errors import RatkernError

EXPONENT_OF_ZERO = -(2**40)


@dataclass(frozen=True)
class Wide:
    """An array of `mantissa * 2**exponent`. Most need no exponent, and then cost nothing extra."""

    mantissa: Floats
    exponent: Ints | None = None

    def __getitem__(self, index: Any) -> "Wide":
        return Wide(self.mantissa[index], None if self.exponent is None else self.exponent[index])

    @staticmethod
    def joined(parts: "list[Wide]") -> "Wide":
        """Vectors, end to end."""
        if all(part.exponent is None for part in parts):
            return Wide(np.concatenate([part.mantissa for part in parts]))
        mantissas, exponents = zip(*(part.split() for part in parts), strict=True)
        return Wide(np.concatenate(mantissas), np.concatenate(exponents))

    def split(self) -> tuple[Floats, Ints]:
        """Mantissas of size 1/2 to 1, and their exponents."""
        mantissa, small = np.frexp(self.mantissa)
        exponent = small.astype(np.int64) + (0 if self.exponent is None else self.exponent)
        return mantissa, np.where(mantissa == 0, EXPONENT_OF_ZERO, exponent)

    def _plainly(self, operation: np.ufunc, other: "Wide") -> "Wide | None":
        if self.exponent is None and other.exponent is None:
            try:
                with np.errstate(over="raise", under="raise"):
                    return Wide(operation(self.mantissa, other.mantissa))
            except FloatingPointError:
                pass
        return None

    def __mul__(self, other: "Wide") -> "Wide":
        if plain := self._plainly(np.multiply, other):
            return plain
        (a, a_exponent), (b, b_exponent) = self.split(), other.split()
        return Wide(a * b, a_exponent + b_exponent)

    def __add__(self, other: "Wide") -> "Wide":
        if plain := self._plainly(np.add, other):
            return plain
        (a, a_exponent), (b, b_exponent) = self.split(), other.split()
        top = np.maximum(a_exponent, b_exponent)
        return Wide(_shifted(a, a_exponent - top) + _shifted(b, b_exponent - top), top)

    def inverse_root(self) -> "Wide":
        """1 / sqrt(value), and 0 for 0."""
        mantissa, exponent = self.mantissa, None
        if self.exponent is not None:
            mantissa, whole = self.split()
            mantissa, exponent = mantissa * (1 + whole % 2), -(whole // 2)
        root = np.sqrt(mantissa)
        return Wide(1 / np.where(root > 0, root, np.inf), exponent)

    def floats(self) -> Floats:
        if self.exponent is None:
            return self.mantissa
        values = _shifted(self.mantissa, self.exponent)
        if np.isinf(values).any():
            digits = int(self.split()[1].max() * np.log10(2))
            raise RatkernError(
                f"a kernel value of about 1e{digits} does not fit in a double; "
                "use Normalized(kernel), or `normalize=True`"
            )
        return values


def _shifted(mantissa: Floats, exponent: Ints) -> Floats:
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray(np.ldexp(mantissa, np.clip(exponent, -5000, 5000).astype(np.int32)))
