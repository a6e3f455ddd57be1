"""`ratkern evaluate`."""

import json
from typing import Annotated, Any

import typer

import ratkern as rk
from ratkern._base.errors import about
from ratkern.cli.data_options import with_data_options
from ratkern.cli.options import Data, Jobs, ModelFile
from ratkern.cli.rejection_options import RejectBelow, RejectRate


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


@with_data_options
def evaluate(
    model: ModelFile,
    data: Data,
    reading: dict[str, Any],
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    reject_below: RejectBelow = None,
    reject_rate: RejectRate = None,
    jobs: Jobs = None,
) -> None:
    """Score a model on labelled data, with 95% confidence intervals."""
    from ratkern.cli.models import labels_of, open_model
    from ratkern.learn.rejection import Rejection
    from ratkern.report.tables import print_evaluation

    machine = open_model(model, jobs)
    Rejection(reject_below, reject_rate).require_classifier(machine)
    dataset = rk.read(data, **reading, like=machine.reading_)
    labels = labels_of(dataset)
    with about(dataset.source):
        result = rk.evaluate(
            machine, dataset, labels, reject_below=reject_below, reject_rate=reject_rate
        )
    if as_json:
        print(json.dumps(dict(result)))
    else:
        print_evaluation(dataset.source, result)
