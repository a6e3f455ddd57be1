"""Puts items in the form that their kind of symbols asks for."""

from collections.abc import Iterator
from string import ascii_uppercase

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
_CLEAN = {"dna": ascii_uppercase.replace("U", "").encode(), "protein": ascii_uppercase.encode()}


def settle_symbols(
    records: list[Record], source: str, reading: Reading, *, biological: bool
) -> None:
    """Choose the kind of symbols from a file's first records, unless it is given."""
    strings = [record.item for record in records if isinstance(record.item, str)]
    symbols = reading.setting("symbols", reading.settings.get("symbols"))
    if symbols is None:
        are_strings = len(strings) == len(records)
        symbols = infer_symbols(strings, biological=biological) if are_strings else "words"
    else:
        _warn_of_other_kind(strings, symbols, source)
    reading.settings["symbols"] = symbols
    if reading.saved.get("word_ids") and not reading.settings.get("word_ids"):
        warn(f"{source}: the model knows word ids but not words; train it with --words words.txt")


def in_symbols(records: list[Record], source: str, reading: Reading) -> list[Record]:
    """Put strings and word lists in the settled form. Each record has an id by now."""
    symbols = reading.settings["symbols"]
    if symbols != "words" and (long := [word for word in reading.vocabulary if len(word) > 1]):
        raise RatkernError(
            f"{source}: it holds words, such as {quoted(long[0])}, where {symbols} are wanted; "
            "a model for lattices must be trained with --symbols words"
        )
    if symbols == "words":
        return [
            Record(one.item.split(), *one[1:]) if isinstance(one.item, str) else one
            for one in records
        ]
    items = [record.item for record in records]
    if list in set(map(type, items)):
        letters = all(len(word) == 1 for item in items if isinstance(item, list) for word in item)
        glue = "" if letters else " "
        records = [
            Record(glue.join(one.item), *one[1:]) if isinstance(one.item, list) else one
            for one in records
        ]
    return records if symbols == "chars" else list(_residues(records, symbols, source, reading))


def _residues(
    records: list[Record], symbols: str, source: str, reading: Reading
) -> Iterator[Record]:
    for record in records:
        item = record.item
        if not isinstance(item, str) or _is_clean(item.encode(errors="replace"), symbols):
            yield record
        elif stray := NOT_RESIDUES.search(item):
            reading.reject(
                f"{source}: record {quoted(record.id)}: {quoted(stray[0])} is not a letter of "
                f"{symbols}; for other text use --symbols chars"
            )
        else:
            sequence = item.upper()
            if not sequence.isalpha():
                if "-" in sequence or "." in sequence:
                    reading.remark("alignment gaps removed")
                sequence = GAPS.sub("", sequence).rstrip("*")
            if symbols == "dna" and "U" in sequence:
                reading.remark("U read as T")
                sequence = sequence.replace("U", "T")
            yield Record(sequence, *record[1:])


def _is_clean(letters: bytes, symbols: str) -> bool:
    return not letters.translate(None, _CLEAN[symbols])


def _warn_of_other_kind(sequences: list[str], symbols: str, source: str) -> None:
    counts = residue_counts("".join(sample_of(sequences)))
    bases = share(counts, BASES)
    if symbols == "dna" and counts and bases < 0.6:
        warn(f"{source}: read as DNA, but only {bases:.0%} of its letters are A, C, G, T or N")
    if symbols == "protein" and counts.total() >= 50 and bases > 0.95:
        warn(f"{source}: read as protein, but it looks like DNA")
