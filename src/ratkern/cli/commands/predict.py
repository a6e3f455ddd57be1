"""`ratkern predict`."""

from typing import Any

import typer

import ratkern as rk
from ratkern.cli.data_options import with_data_options
from ratkern.cli.options import Data, Jobs, ModelFile


def register(app: typer.Typer) -> None:
    app.command()(predict)


@with_data_options
def predict(model: ModelFile, data: Data, reading: dict[str, Any], jobs: Jobs = None) -> None:
    """Print each record's id, predicted label and score, as TSV."""
    from ratkern.cli.models import open_model, predictions_of
    from ratkern.report.tables import print_tsv

    machine = open_model(model, jobs)
    dataset = rk.read(data, **reading, like=machine.reading_)
    predictions = predictions_of(machine, machine.decision_function(dataset))
    columns = {"id": dataset.ids, "label": predictions.labels, "score": predictions.scores.tolist()}
    if getattr(machine, "probability", False):
        chances = machine._probabilities(predictions.decisions.reshape(len(dataset), -1))
        if predictions.positive is not None:
            chances = chances[:, [predictions.classes.index(predictions.positive)]]
        columns["probability"] = chances.max(axis=1).tolist()
    print_tsv(list(columns), zip(*columns.values(), strict=True))
