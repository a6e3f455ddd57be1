"""The flags that say how to read data, shared by every command that reads some."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer


def _option(kind: Any, flag: str, metavar: str | None, text: str) -> Any:
    return Annotated[
        kind | None, typer.Option(flag, metavar=metavar, help=text, show_default=False)
    ]


# Each key is an argument of `ratkern.read`.
_OPTIONS = {
    "format": _option(
        str,
        "--format",
        "NAME",
        "fasta, fastq, csv, tsv, xlsx, jsonl, lines, kaldi-text, kaldi, slf, sausages, mesh, plf, "
        "nbest, att, fst, stockholm, clustal, a2m, hmmer, abbadingo or stamina. Found from the "
        "content unless given.",
    ),
    "symbols": _option(
        str, "--symbols", "KIND", "dna, protein, chars or words. Inferred unless given."
    ),
    "negatives": _option(
        str, "--negatives", "FILE", "Negative examples; DATA holds the positives."
    ),
    "labels": _option(str, "--labels", "FILE", "A table joined by id, or a bare list in order."),
    "label_from_id": _option(
        bool, "--label-from-id", None, "Each id is the label, as in FASTA headers such as >1."
    ),
    "text_column": _option(str, "--text-column", "COLUMN", "A name, or a number from 1."),
    "label_column": _option(str, "--label-column", "COLUMN", "A name, or a number from 1."),
    "id_column": _option(str, "--id-column", "COLUMN", "A name, or a number from 1."),
    "header": _option(
        bool, "--header/--no-header", None, "Whether the first row names the columns."
    ),
    "sheet": _option(str, "--sheet", "NAME", "The sheet of a workbook; the longest unless given."),
    "encoding": _option(
        str, "--encoding", "NAME", "Such as cp1250. Found from the content unless given."
    ),
    "keep_blank": _option(bool, "--keep-blank", None, "A blank line is the empty string."),
    "skip_bad": _option(bool, "--skip-bad", None, "Skip bad records and count them."),
    "words": _option(str, "--words", "FILE", "The table of word ids, such as Kaldi's words.txt."),
    "scale": _option(
        float, "--scale", "X", "The power on lattice path posteriors; 1 unless given."
    ),
    "acoustic_scale": _option(
        float, "--acoustic-scale", "X", "An SLF file's own, or 0.1 for Kaldi, unless given."
    ),
    "lm_scale": _option(float, "--lm-scale", "X", "An SLF file's own, or 1, unless given."),
    "word_penalty": _option(
        float, "--word-penalty", "X", "A cost for each word; for SLF, a score, as wdpenalty is."
    ),
    "posteriors": _option(bool, "--posteriors", None, "Score an SLF lattice by its p= fields."),
    "prune": _option(float, "--prune", "P", "Remove arcs of posterior probability below P."),
    "keep_markers": _option(bool, "--keep-markers", None, "Keep sentence markers and silence."),
    "semiring": _option(str, "--semiring", "NAME", "Weights in AT&T text: log (costs) or real."),
    "family": _option(
        bool, "--family/--no-family", None, "Each alignment or FASTA file is one automaton."
    ),
    "group_by": _option(
        str, "--group-by", "COLUMN", "One automaton of the items that share a column, id or label."
    ),
}


def with_data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the reading flags to a command, which gets those that were given as `reading`."""
    signature = inspect.signature(command, eval_str=True)
    own = [parameter for name, parameter in signature.parameters.items() if name != "reading"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _OPTIONS.items()
    ]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        values = {name: arguments.pop(name) for name in _OPTIONS}
        reading = {name: value for name, value in values.items() if value is not None}
        command(**arguments, reading=reading)

    run.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    return run
