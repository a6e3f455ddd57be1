"""Steps shared by the commands that use a model on data."""

from pathlib import Path
from typing import Any

import ratkern as rk
from ratkern._base.arrays import Floats
from ratkern._base.errors import RatkernError
from ratkern.formats.dataset import Dataset
from ratkern.formats.labels import positive_class
from ratkern.learn.predictions import Predictions


def labels_of(data: Dataset) -> list[str]:
    if data.labels is None:
        raise RatkernError(
            f"{data.source}: the records have no labels; "
            "give --negatives FILE, --labels FILE, --label-from-id or --label-column NAME"
        )
    return data.labels


def open_model(path: Path, jobs: int | None) -> Any:
    model = rk.load(path)
    if not hasattr(model, "decision_function"):
        raise RatkernError(f"{path}: a {type(model).__name__} is not a classifier")
    if hasattr(model, "n_jobs"):
        model.n_jobs = jobs
    return model


def predictions_of(model: Any, decisions: Floats) -> Predictions:
    classes = [str(label) for label in model.classes_]
    return Predictions(classes, decisions, positive_class(classes))
