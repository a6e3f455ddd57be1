"""What a format's reader is given, and what it yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ratkern._base.errors import RatkernError
from ratkern.formats.source import decode, numbered_lines

_HEAD_CHARACTERS = 2**18
_HEAD_LINES = 200
_COMPRESSED = {".gz", ".bgz", ".bz2", ".xz", ".zst"}


class Record(NamedTuple):
    item: Any
    id: str | None = None
    label: str | None = None
    columns: Mapping[str, str] | None = None


@dataclass
class Reading:
    """One call of `read`: what was asked for, and what has been found so far."""

    given: dict[str, Any] = field(default_factory=dict)
    saved: Mapping[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    consulted: set[str] = field(default_factory=set)

    def option(self, name: str, default: Any = None) -> Any:
        """An option that describes this one file, so that a model does not repeat it."""
        self.consulted.add(name)
        return self.given.get(name, default)

    def setting(self, name: str, default: Any = None) -> Any:
        """An option that a model repeats on new data unless it is given again."""
        value = self.option(name, self.saved.get(name))
        if value is None:
            return default
        self.settings[name] = value
        return value

    def remark(self, text: str) -> None:
        """Add something that was inferred to the line that sums up the reading."""
        if text not in self.remarks:
            self.remarks.append(text)

    def reject(self, message: str) -> None:
        """Stop at a bad record, or count it if bad records are to be skipped."""
        if not self.option("skip_bad"):
            raise RatkernError(message)
        self.skipped.append(message)


@dataclass
class DataFile:
    name: str
    content: bytes
    reading: Reading

    @cached_property
    def text(self) -> str:
        return decode(self.content, self.name)

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank, by which formats are told apart."""
        sample = self.text[:_HEAD_CHARACTERS]
        if len(self.text) > _HEAD_CHARACTERS:
            sample = sample.rpartition("\n")[0].rstrip() or sample
        return [line for _, line in numbered_lines(sample)][:_HEAD_LINES]

    @property
    def _plain_name(self) -> Path:
        path = Path(self.name)
        return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path

    @property
    def suffix(self) -> str:
        return self._plain_name.suffix.lower()

    @property
    def stem(self) -> str:
        return self._plain_name.stem

    def error(self, cause: str) -> RatkernError:
        return RatkernError(f"{self.name}: {cause}")

    def reject(self, where: str, cause: str) -> None:
        self.reading.reject(f"{self.name}: {where}: {cause}")


def quoted(text: object) -> str:
    """A user's text for a message, cut short where it is long."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")
