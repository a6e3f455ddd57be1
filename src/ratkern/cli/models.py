"""Steps shared by the commands that use a model on data."""

from pathlib import Path
from typing import Any

import ratkern as rk
from ratkern._base.errors import RatkernError
from ratkern.formats.dataset import Dataset


def labels_of(data: Dataset) -> list[str]:
    if data.labels is None:
        raise RatkernError(
            f"{data.source}: the records have no labels; "
            "give --negatives FILE, --labels FILE, --label-from-id or --label-column NAME"
        )
    return data.labels


def open_model(path: Path, jobs: int | None) -> Any:
    model = rk.load(path)
    if not hasattr(model, "predict"):
        raise RatkernError(f"{path}: a {type(model).__name__} makes no predictions")
    if hasattr(model, "n_jobs"):
        model.n_jobs = jobs
    return model
