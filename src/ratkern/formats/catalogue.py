"""Every data format: its reader, and how it is recognised."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ratkern._base.errors import RatkernError
from ratkern.formats import fasta, fastq, jsonl, lines, spreadsheet, table
from ratkern.formats.records import DataFile, Record, quoted


class Format(NamedTuple):
    read: Callable[[DataFile], Iterator[Record]]
    recognises: Callable[[DataFile], bool]
    suffixes: str = ""
    biological: bool = False


# Tried in this order: binary formats before any text is decoded, and the loosest last.
FORMATS = {
    "xlsx": Format(table.read_table, spreadsheet.is_spreadsheet),
    "fasta": Format(fasta.read_fasta, fasta.looks_like_fasta, ".fasta .fa .fna .faa", True),
    "fastq": Format(fastq.read_fastq, fastq.looks_like_fastq, ".fastq .fq", True),
    "jsonl": Format(jsonl.read_json, jsonl.looks_like_json),
    "table": Format(table.read_table, table.looks_like_table),
    "kaldi-text": Format(lines.read_kaldi_text, lines.looks_like_kaldi_text),
    "lines": Format(lines.read_lines, lambda file: True),
}
_ALIASES = {"csv": "table", "tsv": "table", "json": "jsonl", "text": "lines"}
_LOOSE = {"table", "kaldi-text", "lines"}


def format_named(name: str) -> str:
    plain = str(name).lower().replace("_", "-")
    plain = _ALIASES.get(plain, plain)
    if plain not in FORMATS:
        raise RatkernError(f"there is no format {quoted(name)}; choose from {', '.join(FORMATS)}")
    return plain


def detect_format(file: DataFile) -> str:
    """By content; a damaged file goes by its suffix, so that its reader can name the damage."""
    if file.content[257:262] == b"ustar":
        raise file.error("this is a tar archive; unpack it, and give a file or folder from it")
    found = next(name for name, entry in FORMATS.items() if entry.recognises(file))
    if found in _LOOSE and file.suffix:
        by_suffix = (name for name in FORMATS if file.suffix in FORMATS[name].suffixes.split())
        return next(by_suffix, found)
    return found
