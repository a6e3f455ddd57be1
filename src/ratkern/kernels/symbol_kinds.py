"""Tells DNA, protein and other text apart by their letters."""

import re
from collections import Counter

BASES = "ACGTUN"
_NUCLEOTIDES = set(BASES + "RYSWKMBDHVX")
_AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
NOT_RESIDUES = re.compile(r"[^A-Za-z*.\-\s]")
GAPS = re.compile(r"[.\-\s]+")
_SAMPLE_ITEMS = 2000
_SAMPLE_LETTERS = 500


def sample_of(items: list[str]) -> list[str]:
    """Spread over the file and over each item, as a chromosome starts with a run of N."""
    chosen = items[:: max(1, len(items) // _SAMPLE_ITEMS)]
    return [item[:: max(1, len(item) // _SAMPLE_LETTERS)] for item in chosen]


def share(counts: Counter[str], letters: str) -> float:
    return sum(counts[letter] for letter in letters) / max(1, counts.total())


def residue_counts(text: str) -> Counter[str]:
    return Counter(GAPS.sub("", text).replace("*", "").upper())


def infer_symbols(items: list[str], *, biological: bool) -> str:
    """Outside FASTA and its kin the evidence must be strong, as "cat" is not DNA.

    >>> infer_symbols(["GATTACA", "CCGTN"], biological=False)
    'dna'
    >>> infer_symbols(["cat", "tag", "act"], biological=False)
    'chars'
    """
    sample = sample_of(items)
    text = "".join(sample)
    counts = residue_counts(text)
    if not counts or NOT_RESIDUES.search(text):
        return "chars"
    is_dna = counts.keys() <= _NUCLEOTIDES and share(counts, BASES) >= 0.9
    if biological:
        # Reads that are rich in ambiguity codes still lack E, F, I, L, P and Q.
        is_dna |= counts.keys() <= _NUCLEOTIDES and counts.total() > 100 and len(counts) > 9
        return "dna" if is_dna else "protein"
    if re.search(r"\s", text):
        return "chars"
    length = len(text) / len(sample)
    if is_dna and len(counts.keys() & set("ACGTU")) >= 3 and (text.isupper() or length >= 8):
        return "dna"
    is_protein = len(counts) >= 12 and share(counts, _AMINO_ACIDS + "X") >= 0.99
    mostly_upper = sum(map(str.isupper, text)) > 0.9 * len(text)
    return "protein" if is_protein and (length >= 30 or (mostly_upper and length >= 7)) else "chars"
