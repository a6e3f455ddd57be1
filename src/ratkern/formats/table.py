"""Tables: finding the header, and turning rows into records."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from ratkern._base.errors import warn
from ratkern.formats.columns import (
    NAMES,
    NUMBER,
    TRUTH_VALUES,
    Columns,
    choose_roles,
    is_numeric,
    plain_name,
)
from ratkern.formats.delimited import (
    NO_SEPARATOR,
    Row,
    delimited_rows,
    find_separator,
    sample_rows,
)
from ratkern.formats.records import DataFile, Record, quoted
from ratkern.formats.spreadsheet import is_spreadsheet, spreadsheet_rows

SAMPLE_ROWS = 2000
_TITLE_ROWS = 20
_SUFFIXES = {".csv", ".tsv", ".tab"}
_ROLE_WORDS = {"text": "text", "label": "labels", "id": "ids"}

HeaderTest = Callable[[list[list[str]]], bool]


@dataclass
class Table:
    columns: Columns
    rows: Iterator[tuple[int, list[Any]]]


def _name_test(file: DataFile) -> Callable[[str], bool]:
    reading = file.reading
    chosen = [
        str(options.get(f"{role}_column", ""))
        for options in (reading.given, reading.saved)
        for role in NAMES
    ]
    # One letter, such as "y", is as likely to be data as a name.
    usual = (name for names in NAMES.values() for name in names if len(name) > 1)
    known = {*usual, *(plain_name(name) for name in chosen if name and not name.isdecimal())}
    return lambda cell: len(cell) < 200 and plain_name(cell) in known


def looks_like_table(file: DataFile) -> bool:
    given = file.reading.given
    if file.suffix in _SUFFIXES or "text_column" in given:
        return True
    is_name = _name_test(file)
    separator = find_separator(file, is_name)
    if separator == NO_SEPARATOR:
        return False
    rows = [row for row in sample_rows(file, separator) if len(row) > 1]
    if separator == "\t" or any(sum(map(is_name, row)) > 1 for row in rows[:10]):
        return True
    if len({len(row) for row in rows}) > 1 or len(rows) < 0.9 * len(sample_rows(file, separator)):
        return False
    # Sentences have commas too, so ask for a column that could be labels.
    return (len(rows) > 1 and any(map(is_name, rows[0]))) or any(
        set(map(str.casefold, values)) <= TRUTH_VALUES
        or (len(rows) > 1 and is_numeric(values[1:]))
        or (len(rows) > 3 and len(set(values[1:])) <= len(rows) / 2)
        for values in zip(*rows, strict=True)
    )


def open_table(file: DataFile, is_header: HeaderTest | None = None) -> Table:
    """Find the columns. `is_header` judges a first row in which no name is a usual one."""
    is_name = _name_test(file)
    if is_spreadsheet(file):
        rows = spreadsheet_rows(file)
    else:
        rows = delimited_rows(file, find_separator(file, is_name))
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise file.error("it holds no records")
    cells = [row for _, row in sample]
    start = _named_header(cells, is_name)
    has_header = None if is_header else file.reading.option("header")
    if start is None or has_header is False:
        start = _first_full_row(cells)
        if has_header is None:
            has_header = is_header(cells[start:]) if is_header else _is_header(file, cells[start:])
    else:
        has_header = True
    if start:
        file.reading.remark(f"{start} title row{'s' * (start > 1)} skipped")
    header = cells[start] if has_header else None
    body = sample[start + has_header :]
    width = max(_used_width(row) for row in cells[start:] if len(row) <= len(cells[start]))
    names = [(header and header[at]) or str(at + 1) for at in range(width)]
    values = [[row[at] for _, row in body if len(row) >= width] for at in range(width)]
    checked = _checked_rows(file, chain(body, rows), width, header)
    if not values[0]:
        list(checked)
        raise file.error("it has a header but no records")
    return Table(Columns(file, names, values, has_header), checked)


def _used_width(row: list[str]) -> int:
    return max(at for at, cell in enumerate(row, 1) if cell)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _named_header(rows: list[list[str]], is_name: Callable[[str], bool]) -> int | None:
    """The row that holds usual column names, below any title."""
    usual = Counter(map(_filled, rows)).most_common(1)[0][0]
    counts = []
    for number, row in enumerate(rows[:_TITLE_ROWS]):
        # A "name" that comes again in its column is a label, such as "protein".
        others = [other for other in rows if other != row]
        names = sum(
            is_name(cell) and not any(other[at : at + 1] == [cell] for other in others)
            for at, cell in enumerate(row)
        )
        under_title = all(_filled(above) < _filled(row) for above in rows[:number])
        wide_enough = _filled(row) >= min(usual, 2) or (number == 0 and len(row) > 1)
        counts.append(names if names > 1 or (under_title and wide_enough) else 0)
    return counts.index(max(counts)) if any(counts) else None


def _first_full_row(rows: list[list[str]]) -> int:
    width = Counter(map(len, rows)).most_common(1)[0][0]
    for number, row in enumerate(rows[: min(_TITLE_ROWS, len(rows) - 1)]):
        is_title = width > 1 and (
            (_filled(row) == 1 and bool(row[0]) and (len(row) < width or " " in row[0]))
            or (row[0].startswith("#") and len(row) != width)
        )
        if not is_title:
            return number
    return 0


def _is_header(file: DataFile, rows: list[list[str]]) -> bool:
    """Whether the first row, which has no usual name, stands apart from the rest."""
    first, rest = rows[0], [row for row in rows[1:] if len(row) == len(rows[0])]
    if not rest or file.reading.saved.get("unnamed_columns") == len(first):
        return False
    if any(NUMBER.fullmatch(cell) or cell.casefold() in TRUTH_VALUES for cell in first):
        return False
    every = zip(first, zip(*rest, strict=True), strict=True)
    columns = [(cell, values) for cell, values in every if any(values)]
    if any(cell in values for cell, values in columns):
        return False
    if any(_stands_apart(cell, values) for cell, values in columns):
        return True
    # Column names are short, and hardly ever a numbered series with the cells below.
    if len(first) == 1 or any(len(cell) > 30 or _in_series(cell, below) for cell, below in columns):
        return False
    if any(len(cell.split()) > 1 or _is_sequence(cell) for cell in first) and len(rest) < 10:
        return False
    raise file.error(
        f"cannot tell whether {quoted(', '.join(first))} is a header; use --header or --no-header"
    )


def _is_sequence(cell: str) -> bool:
    return re.fullmatch(r"[ACGTUNacgtun]{4,}|[A-Z]{15,}", cell) is not None


def _in_series(cell: str, below: Sequence[str]) -> bool:
    return re.sub(r"\d+", "0", cell) == re.sub(r"\d+", "0", below[0])


def _stands_apart(cell: str, below: Sequence[str]) -> bool:
    counts = Counter(below)
    lone = sum(count == 1 for count in counts.values())
    return (
        is_numeric(below)
        or {value.casefold() for value in counts} <= TRUTH_VALUES
        or (all(map(_is_sequence, counts)) and not _is_sequence(cell))
        or (lone <= len(below) / 100 and (len(counts) > 1 or len(below) > 9))
    )


def _checked_rows(
    file: DataFile, rows: Iterator[Row], width: int, header: list[str] | None
) -> Iterator[Row]:
    line, row = 0, [""]
    for line, row in rows:
        if len(row) < width or any(row[width:]):
            cause = f"it has {len(row)} cell{'s' * (len(row) > 1)} where the table has {width}"
            advice = "; put quotation marks round text that holds the separator"
            file.reject(f"line {line}", cause + advice * (len(row) > width))
        elif row != header:  # Joined files repeat it.
            yield line, row
    if row[0].casefold() in ("total", "grand total") and is_numeric(list(filter(None, row[1:]))):
        warn(f"{file.name}: line {line} is read as a record; remove it if it is a total")


def table_records(table: Table, reserved: Sequence[int | None] = ()) -> Iterator[Record]:
    columns, file = table.columns, table.columns.file
    reading = file.reading
    elsewhere = any(name in reading.given for name in ("labels", "negatives", "label_from_id"))
    roles = choose_roles(columns, with_labels=not elsewhere, reserved=reserved)
    reading.settings.update({f"{role}_column": columns.names[at] for role, at in roles.items()})
    if not columns.has_header:
        reading.settings["unnamed_columns"] = len(columns.names)
        reading.remark("no header")
    show = quoted if columns.has_header else "column {}".format
    reading.remark(
        ", ".join(f"{_ROLE_WORDS[role]} in {show(columns.names[at])}" for role, at in roles.items())
    )
    others = {name: at for at, name in enumerate(columns.names) if at not in roles.values()}
    text, label, name = roles["text"], roles.get("label"), roles.get("id")
    for line, row in table.rows:
        if name is not None and not row[name]:
            file.reject(f"line {line}", f"it has no id in {show(columns.names[name])}")
        elif label is not None and not row[label] and not reading.saved:
            file.reject(f"line {line}", f"it has no label in {show(columns.names[label])}")
        else:
            yield Record(
                row[text],
                None if name is None else str(row[name]),
                None if label is None else str(row[label]) or None,
                {key: str(row[at]) for key, at in others.items()} if others else None,
            )


def read_table(file: DataFile) -> Iterator[Record]:
    return table_records(open_table(file))
