"""FASTA: a `>id description` line, then the sequence over any number of lines."""

import re
from collections.abc import Iterator

from ratkern.formats.records import DataFile, Record, quoted

_RECORD = re.compile(r"^[ \t]*>(.*)((?:\n(?![ \t]*>).*)*+)", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*[;#!].*", re.MULTILINE)
_RESIDUES = re.compile(r"[A-Za-z*.\-]+")
_TITLE_LINES = 3


def looks_like_fasta(file: DataFile) -> bool:
    lines = [line.strip() for line in file.head if not _COMMENT.match(line)]
    first = next((at for at, line in enumerate(lines[: _TITLE_LINES + 1]) if line[0] == ">"), None)
    if first is None:
        return False
    # Quoted e-mail also starts with ">", so look for a sequence too.
    body = [line for line in lines[first:] if line[0] != ">"][:5]
    return any(" " not in line and "," not in line and "\t" not in line for line in body) or any(
        line.isupper() and _RESIDUES.fullmatch(line.replace(" ", "")) for line in body
    )


def read_fasta(file: DataFile) -> Iterator[Record]:
    first = _RECORD.search(file.text)
    if first is None:
        raise file.error("not FASTA: no line starts with '>'")
    for line in file.text[: first.start()].split("\n"):
        if len(line) >= 20 and _RESIDUES.fullmatch(line.strip()):
            file.reject("record 1", "a sequence comes before the first '>' line")
            break
    for number, found in enumerate(_RECORD.finditer(file.text, first.start()), 1):
        header, body = found.groups()
        words = header.split(maxsplit=1)
        name = words[0] if words else str(number)
        sequence = body.replace("\n", "")
        if not sequence.isalpha():
            sequence = "".join(_COMMENT.sub("", body).split())
            if not sequence or ">" in sequence:
                cause = "a '>' in the middle of a line" if sequence else "no sequence"
                file.reject(f"record {number} ({quoted(name)})", f"it has {cause}")
                continue
        yield Record(sequence, name)
