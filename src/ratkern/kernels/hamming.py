"""Kernels that give each pair of windows a weight by its number of mismatches."""

from collections.abc import Sequence
from functools import cache
from math import comb

from ratkern._base.arrays import Floats
from ratkern.compute.sequences import Sequences
from ratkern.compute.window_table import table_scores, window_table
from ratkern.compute.windows import WindowPlan
from ratkern.kernels.base import Scorer
from ratkern.kernels.counting import CountingKernel
from ratkern.kernels.features import space
from ratkern.kernels.items import Items
from ratkern.kernels.planner import Route

_LARGEST_TABLE = 2e7


class HammingKernel(CountingKernel):
    """K(x, y) sums `_weights[m]` over the pairs of windows, one from each, at distance m."""

    @property
    def _window(self) -> int:
        raise NotImplementedError

    @property
    def _weights(self) -> Sequence[float]:
        raise NotImplementedError

    def _direct_routes(self, strand: Sequences) -> list[Route]:
        def bind(items: Items) -> WindowPlan:
            return WindowPlan(self._strands(items), self._window, self._weights)

        cell_seconds = 5e-11 if len(strand.symbols) < 128 else 2e-10
        seconds = cell_seconds * strand.mean_length**2 + 2e-8
        return [Route("window matching", bind, seconds, by_length=True)]

    def _collapsed(self, support: Items, coefficients: Floats) -> Scorer | None:
        letters = len(self._alphabet.letters) if self._alphabet else 0
        entries = space(letters, self._window) * coefficients.shape[1]
        if letters < 2 or entries > _LARGEST_TABLE or support.has_automata:
            return super()._collapsed(support, coefficients)
        table = window_table(self._strands(support), coefficients, self._window, self._weights)

        def score(items: Items) -> Floats:
            if items.has_automata:
                return self._gram(items, support, None) @ coefficients
            return table_scores(table, self._forward(items), self._window)

        return score


@cache
def overlaps(window: int, letters: int, spread: tuple[int, ...], farthest: int) -> list[int]:
    """For m = 0..farthest, the sum over all words u of spread[d(u, v)] * spread[d(u, w)].

    Here d is the Hamming distance, v and w are at distance m, and `spread` is 0 past its end.
    """
    sums = [0] * (farthest + 1)
    for m in range(farthest + 1):
        # u differs from both at `apart` places where v and w agree. Of the m places where they
        # differ, it follows v at `like_v`, w at `like_w`, and neither at the rest.
        for like_v in range(m + 1):
            for like_w in range(m - like_v + 1):
                ways = comb(m, like_v) * comb(m - like_v, like_w)
                ways *= max(letters - 2, 0) ** (m - like_v - like_w)
                for apart in range(min(window - m + 1, len(spread) - m + min(like_v, like_w))):
                    words = ways * comb(window - m, apart) * (letters - 1) ** apart
                    sums[m] += words * spread[apart + m - like_v] * spread[apart + m - like_w]
    return sums
