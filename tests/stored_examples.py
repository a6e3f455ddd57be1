"""The models that releases stored, each with some items and what it gave for them."""

import json
from pathlib import Path

import numpy as np

import ratkern as rk

STORED = Path(__file__).with_name("stored")


def recorded_for(model_path):
    """The items, and each method's values."""
    expected = json.loads(model_path.with_suffix(".json").read_text("utf-8"))
    items = expected.pop("items")
    if tokens := expected.pop("tokens", None):
        items = [rk.from_ctc(np.array(matrix), tokens) for matrix in items]
    if vectors := expected.pop("vectors", None):
        items = rk.with_vectors(items, vectors)
    return items, expected
