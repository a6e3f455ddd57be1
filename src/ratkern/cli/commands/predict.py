"""`ratkern predict`."""

from typing import Any

import typer

import ratkern as rk
from ratkern.cli.data_options import with_data_options
from ratkern.cli.options import Data, Jobs, ModelFile
from ratkern.cli.rejection_options import RejectBelow, RejectRate


def register(app: typer.Typer) -> None:
    app.command()(predict)


@with_data_options
def predict(
    model: ModelFile,
    data: Data,
    reading: dict[str, Any],
    reject_below: RejectBelow = None,
    reject_rate: RejectRate = None,
    jobs: Jobs = None,
) -> None:
    """Print each record's id, predicted label and score, as TSV."""
    from ratkern.cli.models import open_model
    from ratkern.learn.rejection import Rejection
    from ratkern.report.tables import print_predictions

    rejection, machine = Rejection(reject_below, reject_rate), open_model(model, jobs)
    rejection.require_classifier(machine)
    print_predictions(machine, rk.read(data, **reading, like=machine.reading_), rejection)
