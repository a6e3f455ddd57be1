"""A classifier's answers, as users see them, and how good they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratkern._base.arrays import Floats
from ratkern._base.errors import RatkernError, warn


@dataclass(frozen=True)
class Predictions:
    """`decisions` are a classifier's `decision_function`; `positive` is None past two classes."""

    classes: list[str]
    decisions: Floats
    positive: str | None

    @property
    def labels(self) -> list[str]:
        winners = self.decisions > 0 if self.decisions.ndim == 1 else self.decisions.argmax(axis=1)
        return [self.classes[winner] for winner in winners.tolist()]

    @property
    def scores(self) -> Floats:
        """With two classes, positive for the positive class; otherwise the winner's score."""
        if self.decisions.ndim > 1:
            return np.asarray(self.decisions.max(axis=1))
        return self.decisions if self.positive == self.classes[1] else -self.decisions


def measure(predictions: Predictions, truth: Sequence[str]) -> dict[str, Any]:
    """The number of items, the accuracy and, where both of two classes occur, the AUC."""
    from sklearn.metrics import roc_auc_score

    if unknown := sorted(set(truth) - set(predictions.classes)):
        found = f"labels such as {unknown[0]!r} are not among the model's classes"
        if len(unknown) == len(set(truth)):
            raise RatkernError(f"{found} ({', '.join(predictions.classes[:5])})")
        warn(f"{found}, and count as errors")
    right = [guess == label for guess, label in zip(predictions.labels, truth, strict=True)]
    figures: dict[str, Any] = {"n": len(truth), "accuracy": float(np.mean(right))}
    if predictions.positive is not None:
        is_positive = np.array([label == predictions.positive for label in truth])
        has_both = 0 < is_positive.sum() < len(truth)
        figures["auc"] = float(roc_auc_score(is_positive, predictions.scores)) if has_both else None
    return figures
