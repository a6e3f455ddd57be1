"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA", help="A data file, or - for standard input.", show_default=False
    ),
]
ModelFile = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A model file.", show_default=False)
]
Spec = Annotated[
    str | None,
    typer.Option(
        "--kernel",
        metavar="SPEC",
        help="Such as 'NGram(n=3)'. By default, one that suits the data.",
    ),
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", metavar="N", help="Threads. By default, one for each core.")
]
