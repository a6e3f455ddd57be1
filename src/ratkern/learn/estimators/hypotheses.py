"""How to count a recogniser's alternatives: as words or characters, how flat, and to what power."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ratkern._base.arrays import Floats
from ratkern._base.errors import RatkernError
from ratkern.kernels.algebra import Normalized
from ratkern.kernels.base import Kernel
from ratkern.kernels.counting.ngram import NGram
from ratkern.kernels.items import Items
from ratkern.kernels.rescaled import Rescaled
from ratkern.kernels.transducer.spelled import Spelled
from ratkern.learn.solvers.evidence import maximise

_STANDARD_ERRORS = 2
# Scores may be hundreds of times too sharp, and then the first steps down change nothing.
_SCALES, _POWERS = (0.5, 0.15, 0.03), (0.3, 1)


@dataclass(frozen=True)
class Counting:
    ngrams: NGram
    scale: float = 1
    is_spelled: bool = False

    @property
    def kernel(self) -> Kernel:
        kernel = Spelled(self.ngrams) if self.is_spelled else self.ngrams
        return Normalized(kernel if self.scale == 1 else Rescaled(kernel, self.scale))

    def __str__(self) -> str:
        units = "characters" if self.is_spelled else "symbols as they are"
        return f"{units}, at scale {self.scale:g}, with counts to the power {self.ngrams.power:g}"

    def scales(self, sample: Items) -> Iterator["Counting"]:
        return (replace(self, scale=scale) for scale in _SCALES)

    def spellings(self, sample: Items) -> Iterator["Counting"]:
        if sample.separator:
            # Posteriors hold every n-gram of their alphabet, so they take shorter ones.
            longer = replace(self.ngrams, n=3 if sample.posteriors else 4)
            yield replace(self, ngrams=longer, is_spelled=True)

    def powers(self, sample: Items) -> Iterator["Counting"]:
        return (replace(self, ngrams=replace(self.ngrams, power=power)) for power in _POWERS)


def counting_for(sample: Items, targets: Floats, usual: NGram, n_jobs: int | None) -> Counting:
    """One change of each kind is kept if it lowers the leave-one-out errors beyond doubt."""

    def errors(counting: Counting) -> Floats:
        evidence = maximise([counting.kernel.gram(sample, None, n_jobs)], targets, 0.5)
        return np.asarray(np.square(evidence.targets - evidence.held_out).sum(axis=1))

    best = Counting(usual)
    least = errors(best)
    for changes in Counting.scales, Counting.spellings, Counting.powers:
        before = least
        for changed in [*changes(best, sample)]:
            # A loop may diverge when it is flattened, and spelt lattices may not fit in memory.
            with suppress(RatkernError):
                gains = before - (found := errors(changed))
                doubt = _STANDARD_ERRORS * gains.std() * np.sqrt(len(gains))
                if gains.sum() > doubt + 1e-6 and found.sum() < least.sum():
                    best, least = changed, found
                elif gains.sum() < -doubt and changes is Counting.scales:
                    break
    return best
