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
        "fasta, fastq, csv, tsv, xlsx, jsonl, lines, kaldi-text, ... Found from the content "
        "unless given.",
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
    "keep_blank": _option(bool, "--keep-blank", None, "A blank line is the empty string."),
    "skip_bad": _option(bool, "--skip-bad", None, "Skip bad records and count them."),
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
