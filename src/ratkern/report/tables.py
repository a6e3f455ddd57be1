"""Results as plain text."""

import csv
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from ratkern._base.text import cell, printable

Table = list[list[str]]


def print_tsv(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow(map(cell, header))
    for row in rows:
        table.writerow(cell(value) if isinstance(value, str) else f"{value:.9g}" for value in row)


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
