"""Every data format: its reader, and how it is recognised."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ratkern._base.errors import RatkernError
from ratkern.formats import abbadingo, fasta, fastq, jsonl, lines, spreadsheet, stamina, table
from ratkern.formats.archives import Reader, in_parts, kaldi_parts
from ratkern.formats.lattices import alignments, hmmer, kaldi, mesh, nbest, plf, sausages, slf
from ratkern.formats.records import DataFile, Excerpt, quoted


class Format(NamedTuple):
    read: Reader
    recognises: Callable[[DataFile], bool]
    suffixes: str = ""
    biological: bool = False


# Tried in this order: binary formats before any text is decoded, and the loosest last.
FORMATS = {
    "xlsx": Format(table.read_table, spreadsheet.is_spreadsheet),
    "kaldi": Format(in_parts(kaldi.read_archive, kaldi_parts), kaldi.looks_like_archive, ".ark"),
    "stockholm": Format(alignments.read_stockholm, alignments.looks_like_stockholm, ".sto", True),
    "clustal": Format(alignments.read_clustal, alignments.looks_like_clustal, ".aln", True),
    "hmmer": Format(hmmer.read_profiles, hmmer.looks_like_profile, ".hmm", True),
    "a2m": Format(alignments.read_a2m, lambda file: file.suffix in (".a2m", ".a3m"), "", True),
    "fasta": Format(
        alignments.read_fasta_or_family, fasta.looks_like_fasta, ".fasta .fa .fna .faa", True
    ),
    "fastq": Format(fastq.read_fastq, fastq.looks_like_fastq, ".fastq .fq", True),
    "jsonl": Format(jsonl.read_json, jsonl.looks_like_json),
    "slf": Format(slf.read_slf, slf.looks_like_slf, ".slf"),
    "mesh": Format(mesh.read_mesh, mesh.looks_like_mesh, ".mesh"),
    "sausages": Format(
        in_parts(sausages.read_sausages, DataFile.text_blocks), sausages.looks_like_sausages, ".sau"
    ),
    "plf": Format(plf.read_plf, plf.looks_like_plf, ".plf"),
    "abbadingo": Format(abbadingo.read_abbadingo, abbadingo.looks_like_abbadingo),
    "stamina": Format(stamina.read_stamina, stamina.looks_like_stamina),
    "nbest": Format(nbest.read_nbest, nbest.looks_like_nbest),
    "table": Format(table.read_table, table.looks_like_table),
    "kaldi-text": Format(lines.read_kaldi_text, lines.looks_like_kaldi_text),
    "lines": Format(lines.read_lines, lambda file: True),
}
_ALIASES = {
    "csv": "table",
    "tsv": "table",
    "json": "jsonl",
    "text": "lines",
    "htk": "slf",
    "a3m": "a2m",
}
_LOOSE = {"table", "kaldi-text", "lines"}
# How each starts, and what to do about it.
_NOT_OFFERED = {
    r"HMMER2\.": "HMMER2 profiles are not offered; convert them with HMMER3's hmmconvert",
    r"#.*\n# target name\s": "this is a table of HMMER's hits, which holds no sequences",
    r"(#.*\n)*Frames \d+\n": (
        "Sphinx's own lattice format is not offered; have the decoder write HTK lattices "
        "(-outlatfmt htk, or Lattice.write_htk)"
    ),
    r"(version 2\n)?(name .*\n)?(initial \d+\nfinal \d+\nnode |nodes \d+ NULL)": (
        "SRILM's word lattices and PFSGs are not offered; write a mesh or SLF with lattice-tool"
    ),
    r"(strict )?digraph\b.*\s*\{": "this is a drawing of an automaton, not a set of examples",
}


def format_named(name: str) -> str:
    plain = str(name).lower().replace("_", "-")
    plain = _ALIASES.get(plain, plain)
    if plain not in FORMATS:
        raise RatkernError(f"there is no format {quoted(name)}; choose from {', '.join(FORMATS)}")
    return plain


def detect_format(file: DataFile) -> str:
    """By content; a damaged file goes by its suffix, so that its reader can name the damage."""
    file = Excerpt(file)
    if file.content[257:262] == b"ustar":
        raise file.error("this is a tar archive; unpack it, and give a file or folder from it")
    found = next(name for name, entry in FORMATS.items() if entry.recognises(file))
    if found in _LOOSE:
        for pattern, reason in _NOT_OFFERED.items():
            if re.match(pattern, "\n".join(file.head[:20])):
                raise file.error(reason)
        by_suffix = (name for name in FORMATS if file.suffix in FORMATS[name].suffixes.split())
        return next(by_suffix, found)
    return found
