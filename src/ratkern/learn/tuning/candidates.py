"""The kernels that a search may try, for each kind of data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from ratkern._base.arrays import Floats
from ratkern.kernels.algebra import Gaussian, Normalized
from ratkern.kernels.alignment.local_alignment import LocalAlignment
from ratkern.kernels.alignment.substitution import Substitution
from ratkern.kernels.base import Kernel
from ratkern.kernels.counting.binned import BinnedNGram
from ratkern.kernels.counting.centre_weighted import CentreWeighted
from ratkern.kernels.counting.gapped_kmer import GappedKmer
from ratkern.kernels.counting.gappy import GappyNGram
from ratkern.kernels.counting.mismatch import Mismatch
from ratkern.kernels.counting.ngram import NGram
from ratkern.kernels.counting.weighted_degree import WeightedDegree
from ratkern.kernels.items import Items
from ratkern.kernels.rescaled import Rescaled
from ratkern.kernels.transducer.spelled import Spelled
from ratkern.learn.estimators.defaults import beside_vectors, default_kernel
from ratkern.learn.estimators.families import common_length
from ratkern.learn.solvers.matrices import spread

# The values of a parameter, in order, and the one to start from.
Axis = tuple[Sequence[Any], Any]

_YES: Axis = (True, False), True
_NO: Axis = (True, False), False
_POWER: Axis = (1, 0.7, 0.5, 0.3, "1/n"), 0.5
_SCALES = 4, 2, 1, 0.5, 0.25, 0.12, 0.06, 0.03
# With this many items of DNA, LS-GKM's longer windows are the better guess.
_MANY_PEAKS = 10_000
_BETA: Axis = (0.8, 0.5, 0.3, 0.2), 0.5


@dataclass(frozen=True)
class Candidate:
    """A point in the grid of one family's parameters, which come in order of importance."""

    family: str
    build: Callable[..., Kernel]
    axes: Mapping[str, Axis]

    @cached_property
    def kernel(self) -> Kernel:
        return self.build(**{name: value for name, (_, value) in self.axes.items()})

    def neighbours(self) -> Iterator["Candidate"]:
        """The points one step away. Each goes on along its own axis first, and then the next."""
        names = list(self.axes)
        for turn, (name, (values, value)) in enumerate(self.axes.items()):
            axes = {each: self.axes[each] for each in names[turn:] + names[:turn]}
            at = values.index(value)
            for other in [*values[at + 1 : at + 2], *values[max(at - 1, 0) : at]]:
                yield replace(self, axes={**axes, name: (values, other)})


def fixed(kernel: Kernel, family: str | None = None) -> Candidate:
    return Candidate(family or repr(kernel), lambda: kernel, {})


def _family(name: str, build: Callable[..., Kernel], **axes: Axis) -> Candidate:
    return Candidate(name, build, axes)


def gaussian_of(kernel: Kernel, gram: Floats) -> Candidate:
    """Gaussians around a kernel, as wide as its matrix suggests."""
    unit = 1 / max(spread(gram), 1e-12)
    gammas = [float(f"{factor * unit:.1g}") for factor in (0.1, 0.25, 0.5, 1, 2)]
    return _family("Gaussian", partial(Gaussian, kernel), gamma=(gammas, gammas[2]))


def _ngram(n: int, shorter: bool = True, **options: Any) -> Kernel:
    return NGram(n, 1 if shorter and n > 1 else None, **options)


def _gappy(n: int, decay: float, **options: Any) -> Kernel:
    return GappyNGram(n, decay, 1, decay_per="gap", **options)


def _gapped_dna(window: int, k: int, estimated: bool, both_strands: bool) -> Kernel:
    if estimated:
        return GappedKmer(window, k, min(3, window - k), "estimated", both_strands)
    return GappedKmer(window, k, both_strands=both_strands, alphabet="dna")


def _centred(share: float, length: float) -> Kernel:
    return CentreWeighted(default_kernel("dna"), half_life=max(1, round(share * length)))


def _with_composition(kernel: Kernel, share: float) -> Kernel:
    """Long windows see motifs, and hardly the make-up of the whole, such as its GC and CpG."""
    short = NGram(5, 3, alphabet="dna", both_strands=True)
    return round(1 - share, 2) * Normalized(kernel) + share * Normalized(short)


def _dna(items: Items) -> list[Candidate]:
    centred = partial(_centred, length=items.mean_size)
    found = [
        _family(
            "GappedKmer",
            _gapped_dna,
            window=((8, 10, 12, 14, 17, 20), 10),
            both_strands=_YES,
            k=((4, 5, 6, 7, 8), 6),
            estimated=_NO,
        ),
        _family(
            "NGram",
            partial(_ngram, alphabet="dna"),
            n=(range(1, 11), 6),
            both_strands=_YES,
            power=((1, 0.5), 0.5),
            shorter=_NO,
        ),
        _family("CentreWeighted", centred, share=((0.5, 0.25, 0.12, 0.06), 0.25)),
        fixed(default_kernel("dna")),
    ]
    usual = partial(_with_composition, default_kernel("dna"))
    mixed = _family("GappedKmer + NGram", usual, share=((0.1, 0.3, 0.6), 0.3))
    found.insert(0 if len(items) >= _MANY_PEAKS else 1, mixed)
    return found


def _grouped(window: int = 12, k: int = 5) -> Kernel:
    return GappedKmer(window, k, alphabet="protein-groups")


def _homology(share: float, beta: float, window: int) -> Kernel:
    aligned = Normalized(LocalAlignment(beta, log=True))
    return share * aligned + round(1 - share, 2) * Normalized(_grouped(window))


def _protein() -> list[Candidate]:
    windows: Axis = (8, 10, 12, 15), 12
    gapped = partial(GappedKmer, alphabet="protein")
    return [
        _family(
            "LocalAlignment + GappedKmer",
            _homology,
            share=((0.3, 0.5, 0.7), 0.3),
            window=windows,
            beta=_BETA,
        ),
        _family("LocalAlignment", partial(LocalAlignment, log=True), beta=_BETA),
        _family("GappedKmer on groups", _grouped, k=((4, 5, 6), 5), window=windows),
        _family("GappedKmer", gapped, k=((2, 3, 4), 3), window=((5, 8, 11, 15), 8)),
        _family("NGram", partial(_ngram, alphabet="protein", power=0.5), n=(range(1, 6), 3)),
        _family("Mismatch", partial(Mismatch, mismatches=1, alphabet="protein"), k=((4, 5, 6), 5)),
    ]


def _presence(n: int, shortest: int, power: float) -> Kernel:
    return NGram(n, min(shortest, n), power=power)


def _text(longest: int, n: int) -> list[Candidate]:
    lengths: Axis = range(1, longest + 1), n
    return [
        _family("NGram", _ngram, n=lengths, boundaries=_YES, power=_POWER, shorter=_YES),
        # In a long text the short n-grams are all there, and a repeat says little more.
        _family(
            "Presence",
            _presence,
            n=(range(1, longest + 1), 3 * n // 2),
            shortest=(range(1, n + 1), n - 1),
            power=((0, 0.3), 0),
        ),
        _family(
            "GappyNGram",
            _gappy,
            n=(range(2, longest), max(2, n - 1)),
            decay=((0.1, 0.3, 0.6), 0.3),
        ),
    ]


def _rescaled_ngram(scale: float, spelled: bool = False, **options: Any) -> Kernel:
    kernel = Spelled(_ngram(**options)) if spelled else _ngram(**options)
    return kernel if scale == 1 else Rescaled(kernel, scale)


def _automata(symbols: str, items: Items) -> list[Candidate]:
    def family(name: str, lengths: Axis, scale: float, spelled: bool = False) -> Candidate:
        build = partial(_rescaled_ngram, spelled=spelled)
        axes: dict[str, Axis] = {"scale": (_SCALES, scale), "power": _POWER, "boundaries": _YES}
        return _family(name, build, **axes, n=lengths)

    words: Axis = range(1, 5), 2
    letters: Axis = range(1, 7), 3
    # Flattening the weights of a loop can make its sum diverge, so scale 1 is always a start.
    found = [family("NGram", words if symbols == "words" else letters, each) for each in (0.5, 1)]
    return [*found, family("Spelled", letters, 1, spelled=True)] if items.separator else found


def _aligned(symbols: str) -> list[Candidate]:
    alphabet = symbols if symbols in ("dna", "protein") else None
    lengths: Axis = (range(3, 9), 5) if symbols == "dna" else (range(1, 5), 2)
    found = [
        _family(
            "WeightedDegree",
            partial(WeightedDegree, alphabet=alphabet),
            degree=((1, 2, 3, 5, 8, 12, 20), 3),
            shift=((0, 1, 2, 4, 8), 0),
        ),
        _family(
            "BinnedNGram",
            partial(BinnedNGram, min_n=1, alphabet=alphabet),
            width=((1, 2, 3, 5, 10, 20, 50), 5),
            n=lengths,
        ),
    ]
    if symbols == "protein":
        gammas: Axis = (0.25, 0.5, 1, 2), 0.5
        found.append(_family("Substitution", Substitution, gamma=gammas, overlap=((1, 3, 5), 1)))
    return found


def _beside_vectors(build: Callable[..., Kernel], items: Items, **options: Any) -> Kernel:
    return beside_vectors(build(**options), items)


def starting_points(symbols: str, items: Items, looked: Kernel | None = None) -> list[Candidate]:
    """A candidate from each family that suits the items. The first is the best guess."""
    if items.has_automata:
        found = _automata(symbols, items)
    elif symbols in ("dna", "protein"):
        found = _dna(items) if symbols == "dna" else _protein()
    else:
        found = _text(5, 2) if symbols == "words" else _text(8, 4)
    # Items of one length may be aligned on a site, and then position is evidence.
    found += _aligned(symbols) if common_length(items) else []
    found = [replace(each, build=partial(_beside_vectors, each.build, items)) for each in found]
    return [fixed(looked), *found] if looked else found
