"""`ratkern evaluate`."""

import json
from typing import Annotated, Any

import typer

import ratkern as rk
from ratkern._base.errors import about
from ratkern._base.text import printable
from ratkern.cli.data_options import with_data_options
from ratkern.cli.options import Data, Jobs, ModelFile


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


@with_data_options
def evaluate(
    model: ModelFile,
    data: Data,
    reading: dict[str, Any],
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    jobs: Jobs = None,
) -> None:
    """Score a model on labelled data."""
    from ratkern.cli.models import labels_of, open_model, predictions_of
    from ratkern.learn.predictions import measure
    from ratkern.report.tables import print_figures

    machine = open_model(model, jobs)
    dataset = rk.read(data, **reading, like=machine.reading_)
    labels = labels_of(dataset)
    with about(dataset.source):
        figures = measure(predictions_of(machine, machine.decision_function(dataset)), labels)
    if as_json:
        print(json.dumps(figures))
    else:
        print_figures(printable(dataset.source), figures)
