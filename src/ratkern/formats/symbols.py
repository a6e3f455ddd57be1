"""Telling DNA, protein, characters and words apart, and putting items in that form."""

import re
from collections import Counter
from typing import Any

from ratkern._base.errors import RatkernError, warn
from ratkern.formats.records import Reading, Record, quoted

KINDS = ("dna", "protein", "chars", "words")

_BASES = "ACGTUN"
_NUCLEOTIDES = set(_BASES + "RYSWKMBDHVX")
_AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
_NOT_RESIDUES = re.compile(r"[^A-Za-z*.\-\s]")
_GAPS = re.compile(r"[.\-\s]+")
_SAMPLE_ITEMS = 2000
_SAMPLE_LETTERS = 500


def _sample(items: list[str]) -> list[str]:
    """Spread over the file and over each item, as a chromosome starts with a run of N."""
    chosen = items[:: max(1, len(items) // _SAMPLE_ITEMS)]
    return [item[:: max(1, len(item) // _SAMPLE_LETTERS)] for item in chosen]


def _share(counts: Counter[str], letters: str) -> float:
    return sum(counts[letter] for letter in letters) / max(1, counts.total())


def _residue_counts(text: str) -> Counter[str]:
    return Counter(_GAPS.sub("", text).replace("*", "").upper())


def infer_symbols(items: list[str], *, biological: bool) -> str:
    """Outside FASTA and its kin the evidence must be strong, as "cat" is not DNA.

    >>> infer_symbols(["GATTACA", "CCGTN"], biological=False)
    'dna'
    >>> infer_symbols(["cat", "tag", "act"], biological=False)
    'chars'
    """
    sample = _sample(items)
    text = "".join(sample)
    counts = _residue_counts(text)
    if not counts or _NOT_RESIDUES.search(text):
        return "chars"
    is_dna = counts.keys() <= _NUCLEOTIDES and _share(counts, _BASES) >= 0.9
    if biological:
        # Reads that are rich in ambiguity codes still lack E, F, I, L, P and Q.
        is_dna |= counts.keys() <= _NUCLEOTIDES and counts.total() > 100 and len(counts) > 9
        return "dna" if is_dna else "protein"
    if re.search(r"\s", text):
        return "chars"
    length = len(text) / len(sample)
    if is_dna and len(counts.keys() & set("ACGTU")) >= 3 and (text.isupper() or length >= 8):
        return "dna"
    is_protein = len(counts) >= 12 and _share(counts, _AMINO_ACIDS + "X") >= 0.99
    mostly_upper = sum(map(str.isupper, text)) > 0.9 * len(text)
    return "protein" if is_protein and (length >= 30 or (mostly_upper and length >= 7)) else "chars"


def in_symbols(
    records: list[Record], source: str, reading: Reading, *, biological: bool
) -> list[Record]:
    """Settle the kind of symbols, and put the strings and word lists in that form."""
    plain = [record for record in records if isinstance(record.item, str | list)]
    items = [record.item for record in plain]
    symbols = reading.setting("symbols", reading.settings.get("symbols"))
    if symbols is None:
        are_strings = len(plain) == len(records) and all(isinstance(item, str) for item in items)
        symbols = infer_symbols(items, biological=biological) if are_strings else "words"
    reading.settings["symbols"] = symbols
    if symbols != "words" and (long := [word for word in reading.vocabulary if len(word) > 1]):
        raise RatkernError(
            f"{source}: it holds words, such as {quoted(long[0])}, where {symbols} are wanted; "
            "a model for lattices must be trained with --symbols words"
        )
    if reading.saved.get("word_ids") and not reading.settings.get("word_ids"):
        warn(f"{source}: the model knows word ids but not words; train it with --words words.txt")
    converted = iter(_convert(items, symbols, plain, source, reading))
    return [
        Record(next(converted), *record[1:]) if isinstance(record.item, str | list) else record
        for record in records
    ]


def _convert(
    items: list[Any], symbols: str, records: list[Record], source: str, reading: Reading
) -> list[Any]:
    if symbols == "words":
        return [item.split() if isinstance(item, str) else item for item in items]
    if any(isinstance(item, list) for item in items):
        letters = all(len(word) == 1 for item in items for word in item)
        glue = "" if letters else " "
        items = [item if isinstance(item, str) else glue.join(item) for item in items]
    if symbols == "chars":
        return items
    sequences = [item.upper() for item in items]
    for at, sequence in enumerate(sequences):
        if not (sequence.isalpha() and sequence.isascii()):
            if stray := _NOT_RESIDUES.search(items[at]):
                name = f" ({quoted(records[at].id)})" if records[at].id else ""
                raise RatkernError(
                    f"{source}: record {at + 1}{name}: {quoted(stray[0])} is not a "
                    f"letter of {symbols}; for other text use --symbols chars"
                )
            if "-" in sequence or "." in sequence:
                reading.remark("alignment gaps removed")
            sequences[at] = _GAPS.sub("", sequence).rstrip("*")
    if symbols == "dna" and any("U" in sequence for sequence in sequences):
        reading.remark("U read as T")
        sequences = [sequence.replace("U", "T") for sequence in sequences]
    _warn_of_other_kind(sequences, symbols, source)
    return sequences


def _warn_of_other_kind(sequences: list[str], symbols: str, source: str) -> None:
    counts = _residue_counts("".join(_sample(sequences)))
    bases = _share(counts, _BASES)
    if symbols == "dna" and counts and bases < 0.6:
        warn(f"{source}: read as DNA, but only {bases:.0%} of its letters are A, C, G, T or N")
    if symbols == "protein" and counts.total() >= 50 and bases > 0.95:
        warn(f"{source}: read as protein, but it looks like DNA")
