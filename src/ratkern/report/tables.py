"""Results as plain text."""

import csv
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from ratkern._base.progress import note
from ratkern._base.text import cell, printable
from ratkern.formats.dataset import Dataset
from ratkern.learn.predictions import predictions_for
from ratkern.learn.rejection import Rejection

Table = list[list[str]]


def print_tsv(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow(map(cell, header))
    for row in rows:
        table.writerow(cell(value) if isinstance(value, str) else f"{value:.9g}" for value in row)


def print_predictions(model: Any, data: Dataset, rejection: Rejection) -> None:
    predictions = predictions_for(model, data)
    columns: dict[str, list[Any]] = {"id": data.ids, "label": predictions.labels}
    columns["score"] = predictions.scores.tolist()
    if getattr(model, "probability", False):
        chances = model._probabilities(predictions.decisions.reshape(len(data), -1))
        if predictions.positive is not None:
            chances = chances[:, [predictions.classes.index(predictions.positive)]]
        columns["probability"] = chances.max(axis=1).tolist()
    if rejection:
        threshold = rejection.threshold(predictions.top_scores)
        rejected = predictions.top_scores < threshold
        note(f"Rejected {rejected.sum():,} of {len(data):,}, with top scores below {threshold!r}")
        pairs = zip(columns["label"], rejected, strict=True)
        columns["label"] = ["" if is_rejected else label for label, is_rejected in pairs]
        columns["rejected"] = rejected.astype(int).tolist()
    print_tsv(list(columns), zip(*columns.values(), strict=True))


def with_interval(figures: Mapping[str, Any], name: str, digits: int = 3) -> str:
    """Such as `0.912 (0.901 to 0.922)`."""
    if figures[name] is None:
        return "undefined"
    bounds = figures.get("intervals", {}).get(name) or []
    value, *ends = (
        f"{each:.{digits}f}" if each == 0 or 1e-3 <= abs(each) < 1e6 else f"{each:.1e}"
        for each in [figures[name], *bounds]
    )
    return f"{value} ({' to '.join(ends)})" if ends else value


def class_table(evaluation: Mapping[str, Any]) -> Table:
    names = ["precision", "recall", "auc", "average_precision"]
    return [["class", "n", *names]] + [
        [printable(label), f"{figures['n']:,}", *(with_interval(figures, name) for name in names)]
        for label, figures in evaluation["classes"].items()
    ]


def rejection_table(points: Iterable[Mapping[str, Any]]) -> Table:
    return [["rejected", "below", "answered", "error"]] + [
        [
            f"{point['rate']:.1%}",
            f"{point['threshold']:.4g}",
            f"{point['answered']:,}",
            with_interval(point, "error", 4),
        ]
        for point in points
    ]


def print_aligned(title: str, table: Table) -> None:
    print(printable(title))
    widths = [min(40, max(map(cell_len, column))) for column in zip(*table, strict=True)]
    for row in table:
        cells = [
            text + " " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)
        ]
        print("  " + "  ".join(cells).rstrip())


def print_figures(title: str, figures: Mapping[str, Any]) -> None:
    """The overall figures, each with its 95% interval if it has one."""
    names = figures.get("intervals") or [name for name in figures if name != "n"]
    counted = [["n", f"{figures['n']:,}"]] if "n" in figures else []
    print_aligned(title, counted + [[name, with_interval(figures, name, 4)] for name in names])


def print_evaluation(source: str, evaluation: Mapping[str, Any]) -> None:
    print_figures(f"{source}, with 95% confidence intervals", evaluation)
    if "classes" in evaluation:
        print()
        positive = f" ({evaluation['positive']} is positive)" if "positive" in evaluation else ""
        print_aligned(f"By class{positive}", class_table(evaluation))
        print()
        print_aligned("Error against rejection", rejection_table(evaluation["rejection_curve"]))
    if "rejection" in evaluation:
        print()
        print_aligned("With the rejection asked for", rejection_table([evaluation["rejection"]]))
