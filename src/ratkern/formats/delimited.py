"""Rows of cells from CSV, TSV and their kin."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from ratkern.formats.records import DataFile

Row = tuple[int, list[str]]

SEPARATORS = "\t;,|"
NO_SEPARATOR = "\0"  # Decoded text never holds it.
_EXCEL_HINT = re.compile(r"\"?sep=(.)\"?\n", re.IGNORECASE)
_QUOTED_PHRASE = re.compile(r' *"(?:[^"]|"")*+" *\S')
_MOST_LINES_IN_ROW = 10_000
_SAMPLE_ROWS = 100
_MOST_ROWS = 0.6

csv.field_size_limit(2**31 - 1)


def sample_rows(file: DataFile, separator: str) -> list[list[str]]:
    """The first rows, leniently parsed."""
    lines = (line for line in file.head if not line.startswith("# "))
    reader = csv.reader(
        lines,
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL,
    )
    return [[cell.strip().strip('"') for cell in row] for row in islice(reader, _SAMPLE_ROWS)]


def find_separator(file: DataFile, is_column_name: Callable[[str], bool]) -> str:
    """The separator that brings out column names, or else gives most rows the same width."""
    if hint := _EXCEL_HINT.match(file.opening):
        return hint[1]
    if file.head and is_column_name(file.head[0].strip().strip('"')):
        return NO_SEPARATOR
    scores = {NO_SEPARATOR: (0, _MOST_ROWS)}
    for separator in SEPARATORS:
        rows = sample_rows(file, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths:
            top = [row for row in rows if len(row) > 1][:10]
            share = max(widths.values()) / len(rows)
            names = max(sum(map(is_column_name, row)) for row in top)
            named = names > 1 or (share > 0.3 and any(map(is_column_name, top[0])))
            scores[separator] = (names if named else 0, share)
    return max(scores, key=scores.__getitem__)


def delimited_rows(file: DataFile, separator: str) -> Iterator[Row]:
    """Each row that is not blank, with its line number, and its cells without padding."""
    lines = file.lines()
    first = 1
    if _EXCEL_HINT.match(file.opening):
        first += bool(next(lines))
    for line, row in _parsed(file, lines, separator, first):
        cells = list(map(str.strip, row))
        if any(cells):
            yield line, cells


def _parsed(file: DataFile, lines: Iterator[str], separator: str, line: int) -> Iterator[Row]:
    # Most TSV writers leave quotation marks as they are. One stray mark shows such a writer.
    may_be_literal = separator in ("\t", NO_SEPARATOR)
    literal = may_be_literal and any(_has_stray_mark(text, separator) for text in file.head)
    ahead: deque[str] = deque()
    while (text := ahead.popleft() if ahead else next(lines, None)) is not None:
        if literal or '"' not in text:
            row, used = text.split(separator), 1
        else:
            ahead.appendleft(text)
            row, used = _quoted_row(ahead, lines, separator)
            if not row and may_be_literal:
                row, used = text.split(separator), 1
            for _ in range(used):
                ahead.popleft()
        if row:
            yield line, row
        else:
            file.reject(
                f"line {line}",
                "a quotation mark is not closed, or not doubled inside a quoted cell",
            )
        line += used


def _has_stray_mark(line: str, separator: str) -> bool:
    """Whether a cell starts with a quoted phrase and goes on."""
    return any(map(_QUOTED_PHRASE.match, line.split(separator))) if '"' in line else False


def _quoted_row(ahead: deque[str], lines: Iterator[str], separator: str) -> tuple[list[str], int]:
    """The row that starts `ahead`, if it is sound, and its number of lines. More are fetched."""

    def following(padded: bool) -> Iterator[str]:
        for at in range(_MOST_LINES_IN_ROW):
            if at == len(ahead):
                ahead.extend(islice(lines, 1))
            if at == len(ahead):
                return
            text = ahead[at] + "\n"
            yield re.sub(f'" +(?={re.escape(separator)}|$)', '"', text) if padded else text

    for padded in (False, True):
        rows = csv.reader(
            following(padded), delimiter=separator, skipinitialspace=True, strict=True
        )
        with suppress(csv.Error):
            row = next(rows)
            # Two stray marks in a TSV file would swallow the rows between them.
            if separator != "\t" or not any("\n" in cell and "\t" in cell for cell in row):
                return row, rows.line_num
    return [], 1
