"""Puts items in the form that their kind of symbols asks for."""

from typing import Any

from ratkern._base.errors import RatkernError, warn
from ratkern.formats.records import Reading, Record, quoted
from ratkern.kernels.symbol_kinds import (
    BASES,
    GAPS,
    NOT_RESIDUES,
    infer_symbols,
    residue_counts,
    sample_of,
    share,
)

KINDS = ("dna", "protein", "chars", "words")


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
            if stray := NOT_RESIDUES.search(items[at]):
                name = f" ({quoted(records[at].id)})" if records[at].id else ""
                raise RatkernError(
                    f"{source}: record {at + 1}{name}: {quoted(stray[0])} is not a "
                    f"letter of {symbols}; for other text use --symbols chars"
                )
            if "-" in sequence or "." in sequence:
                reading.remark("alignment gaps removed")
            sequences[at] = GAPS.sub("", sequence).rstrip("*")
    if symbols == "dna" and any("U" in sequence for sequence in sequences):
        reading.remark("U read as T")
        sequences = [sequence.replace("U", "T") for sequence in sequences]
    _warn_of_other_kind(sequences, symbols, source)
    return sequences


def _warn_of_other_kind(sequences: list[str], symbols: str, source: str) -> None:
    counts = residue_counts("".join(sample_of(sequences)))
    bases = share(counts, BASES)
    if symbols == "dna" and counts and bases < 0.6:
        warn(f"{source}: read as DNA, but only {bases:.0%} of its letters are A, C, G, T or N")
    if symbols == "protein" and counts.total() >= 50 and bases > 0.95:
        warn(f"{source}: read as protein, but it looks like DNA")
