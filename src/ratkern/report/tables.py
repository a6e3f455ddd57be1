"""Results as plain text."""

import csv
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ratkern._base.text import cell


def print_tsv(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow(map(cell, header))
    for row in rows:
        table.writerow(cell(value) if isinstance(value, str) else f"{value:.9g}" for value in row)


def print_figures(title: str, figures: Mapping[str, Any]) -> None:
    print(title)
    for name, value in figures.items():
        shown = "undefined" if value is None else f"{value:,}" if name == "n" else f"{value:.4f}"
        print(f"  {name:<10}{shown}")
