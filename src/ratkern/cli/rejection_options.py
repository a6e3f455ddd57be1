"""The options with which `predict` and `evaluate` abstain."""

from typing import Annotated

import typer

RejectBelow = Annotated[
    float | None,
    typer.Option("--reject-below", metavar="X", help="Abstain where the top score is below X."),
]
RejectRate = Annotated[
    float | None,
    typer.Option(
        "--reject-rate", metavar="R", help="Abstain on the share R with the lowest top scores."
    ),
]
