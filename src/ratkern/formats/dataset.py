"""What reading a data file gives."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, repr=False)
class Dataset:
    """Items with their ids and labels, as `ratkern.read` returns them.

    Attributes
    ----------
    items
        Strings, lists of words, or automata.
    ids
        One for each item; record numbers from 1 where the file has none.
    labels
        One for each item, always as text; None where the data has none.
    positive
        The positive class where there are exactly two: 1, true or +, and otherwise the label that
        sorts last.
    symbols
        "dna", "protein", "chars" or "words".
    columns
        The other columns of the table or the labels file, by name.
    source
        What messages call the file.
    settings
        Pass it as `like=` to read further data in the same way. It is JSON-safe.

    >>> len(Dataset(["ACGT", "TTGA"], ids=["a", "b"], symbols="dna"))
    2
    """

    items: list[Any]
    ids: list[str]
    labels: list[str] | None = None
    positive: str | None = None
    symbols: str = "chars"
    columns: dict[str, list[str]] = field(default_factory=dict)
    source: str = ""
    settings: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        labelled = "unlabelled" if self.labels is None else "labelled"
        return f"<Dataset of {len(self):,} {labelled} items ({self.symbols}) from {self.source}>"
