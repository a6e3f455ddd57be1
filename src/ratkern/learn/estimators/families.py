"""Kinds of data that the items alone reveal, and the kernels that are worth adding up for each."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ratkern.kernels.algebra import Gaussian, Normalized
from ratkern.kernels.alignment.substitution import Substitution
from ratkern.kernels.base import Kernel
from ratkern.kernels.counting.binned import MAX_WIDTH, BinnedNGram
from ratkern.kernels.counting.gappy import GappyNGram
from ratkern.kernels.counting.ngram import NGram
from ratkern.kernels.counting.weighted_degree import WeightedDegree
from ratkern.kernels.items import Items
from ratkern.learn.solvers.matrices import Matrices, spread

_SMILES = re.compile(r"(\[[^\[\]\s]+\]|Br|Cl|[BCNOPSFIbcnops*\d\-=#$:/\\.()%])+")
_STRUCTURE = re.compile(r"[Cc][\d(=]")
_RESIDUES = re.compile(r"[ACDEFGHIKLMNPQRSTVWY*X\-]+")
_MATRIX = {"dna": "NUC.4.4", "protein": "BLOSUM62"}
_NEARLY_ALL = 0.9
# The share of its positions in which a typical variant may differ from its parent.
_MOST_CHANGED = 0.2


@dataclass(frozen=True)
class Family:
    """Each of the `terms` may be in the sum, and so may a Gaussian of each of the `bent` ones, and
    a narrower Gaussian of each of the `sharp` ones.
    """

    name: str
    terms: list[Kernel]
    bent: list[Kernel]
    sharp: Sequence[Kernel] = ()

    def kernels(self, matrices: Matrices, with_gaussians: bool) -> list[Kernel]:
        """A Gaussian is as wide as the items are apart."""
        widths = [(kernel, 0.4) for kernel in self.bent] + [(kernel, 1) for kernel in self.sharp]
        return self.terms + [
            Gaussian(kernel, float(f"{factor / apart:.2g}"))
            for kernel, factor in widths * with_gaussians
            if (apart := spread(matrices(kernel))) > 1e-9
        ]


def common_length(items: Items) -> int | None:
    """The length that nearly all the items have."""
    if items.has_automata or not items:
        return None
    ((length, count),) = Counter(items.sequences.lengths.tolist()).most_common(1)
    return length if length and count >= _NEARLY_ALL * len(items) else None


def _strings(items: Items) -> list[str]:
    return [item for item in items.raw if isinstance(item, str)]


def molecules(sample: Items) -> Family | None:
    """Raw counts add up over a molecule's groups, as solubility and energies do."""
    smiles = [item for item in _strings(sample) if _SMILES.fullmatch(item)]
    structured = sum(1 for item in smiles if _STRUCTURE.search(item))
    if len(smiles) < _NEARLY_ALL * len(sample) or structured < len(sample) / 4:
        return None
    atoms, bonds = NGram(1), NGram(2, 1, boundaries=True)
    roots = [NGram(1, power=0.5), *(NGram(n, 1, boundaries=True, power=0.5) for n in (2, 4))]
    long = NGram(8, 3, boundaries=True, power=0.3)
    gappy = GappyNGram(3, 0.5, 1, decay_per="gap")
    return Family("SMILES strings", [atoms, bonds, roots[0], long, gappy], [atoms, *roots, gappy])


def _biological(sample: Items, symbols: str) -> str:
    """Peptides of a few letters are read as text, which they might be."""
    text = "".join(_strings(sample))
    are_peptides = symbols == "chars" and _RESIDUES.fullmatch(text) and len(set(text)) >= 15
    return "protein" if are_peptides else symbols


def variants(sample: Items, symbols: str) -> Family | None:
    """A change counts by its place, by what it puts there, by both, and by its neighbourhood."""
    matrix, length = _MATRIX.get(_biological(sample, symbols)), common_length(sample)
    rows = [item for item in _strings(sample) if len(item) == length]
    if not matrix or not rows:
        return None
    letters = np.array(rows).view(np.uint32).reshape(len(rows), -1)
    commonest = np.array([np.bincount(column).argmax() for column in letters.T])
    if np.median((letters != commonest).mean(axis=1)) > _MOST_CHANGED:
        return None
    parent = "".join(map(chr, commonest))
    of_changes = partial(Substitution, matrix, parent=parent)
    place, both = of_changes(0), of_changes(differences=True)
    anywhere = of_changes(width=MAX_WIDTH)
    nearby = [of_changes(gamma, overlap=5) for gamma in (0, 0.5)]
    bent: list[Kernel] = [both, of_changes(width=MAX_WIDTH, differences=True)]
    # Changes that act together do so for the very residues, and less for those like them.
    sharp = [of_changes(2, differences=True)]
    return Family("variants of one parent", [place, both, anywhere, *nearby], bent, sharp)


def aligned(sample: Items, symbols: str) -> Family | None:
    """For items of one length. The first term alone knows nothing of position."""
    if common_length(sample) is None:
        return None
    symbols = _biological(sample, symbols)
    terms: list[Kernel]
    if symbols == "dna":
        terms = [NGram(6, 3, both_strands=True), WeightedDegree(5, alphabet="dna")]
        terms.append(BinnedNGram(5, 3, alphabet="dna"))
    else:
        terms = [NGram(3, 1, power=0.5), WeightedDegree(3), BinnedNGram(2, 1, width=3)]
    residues: list[Kernel] = [Substitution()] if symbols == "protein" else []
    return Family("aligned sequences", [*map(Normalized, terms), *residues], residues)
