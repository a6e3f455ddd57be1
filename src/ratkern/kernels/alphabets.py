"""Fixed alphabets: which symbols count, and which pair up across DNA's two strands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from ratkern.compute.data.graphs import Strand
from ratkern.compute.data.sequences import OUTSIDE
from ratkern.kernels.parameters import refuse

AlphabetLike: TypeAlias = str | Sequence[str] | None

_RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
_NAMED = {"dna": "ACGT", "protein": _RESIDUES, "protein-groups": _RESIDUES}
# Each counts as its first letter. The ten groups are those of Murphy, Wallqvist and Levy (2000).
_GROUPS = {"dna": ["TU"], "protein-groups": ["LVIM", "ST", "FYW", "EDNQ", "KR"]}
PARTNERS = dict(zip("ACGTacgt", "TGCAtgca", strict=True))


@dataclass(frozen=True)
class Alphabet:
    letters: tuple[str, ...]
    code_of: dict[str, int]
    given: str | Sequence[str] = field(compare=False)

    @staticmethod
    def of(given: str | Sequence[str]) -> "Alphabet":
        if not (isinstance(given, str) and given in _NAMED):
            return Alphabet(tuple(given), {one: code for code, one in enumerate(given)}, given)
        counts_as = {one: group[0] for group in _GROUPS.get(given, []) for one in group[1:]}
        letters = tuple(letter for letter in _NAMED[given] if letter not in counts_as)
        code_of = {letter: code for code, letter in enumerate(letters)}
        code_of |= {one: code_of[letter] for one, letter in counts_as.items()}
        code_of |= {letter.lower(): code for letter, code in code_of.items()}
        return Alphabet(letters, code_of, given)

    def codes(self, symbols: Iterable[str]) -> list[int]:
        return [self.code_of.get(symbol, OUTSIDE) for symbol in symbols]

    def restrict(self, strand: Strand) -> Strand:
        return strand.translated(self.codes(strand.symbols), self.letters)

    @property
    def partners(self) -> list[int]:
        """The code of each letter's complement."""
        return self.codes(PARTNERS.get(letter, "") for letter in self.letters)

    def other_strand(self, strand: Strand) -> Strand:
        return strand.reversed().translated(self.partners, self.letters)


def symbols_of(alphabet: Iterable[str]) -> tuple[str, ...]:
    """The distinct symbols that a transducer is wanted over; "dna" and "protein" are names."""
    return tuple(
        dict.fromkeys(_NAMED.get(alphabet, alphabet) if isinstance(alphabet, str) else alphabet)
    )


def checked_alphabet(owner: object, given: AlphabetLike) -> AlphabetLike:
    if given is None:
        return None
    if isinstance(given, str) and given.lower() in _NAMED:
        return given.lower()
    expected = '"dna", "protein", "protein-groups" or the symbols, each once'
    # Read as three letters, a slip such as this would quietly match almost nothing.
    if isinstance(given, str) and given.lower() in ("rna", "proteins", "chars", "words"):
        raise refuse(owner, "alphabet", expected)
    symbols = list(given) if isinstance(given, str | list | tuple) else []
    is_text = bool(symbols) and all(isinstance(each, str) for each in symbols)
    if not is_text or len(set(symbols)) < len(symbols):
        raise refuse(owner, "alphabet", expected)
    return str(given) if isinstance(given, str) else tuple(map(str, symbols))
