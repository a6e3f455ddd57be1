"""Rows of cells from CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from ratkern.formats.records import DataFile

Row = tuple[int, list[str]]

SEPARATORS = "\t;,|"
NO_SEPARATOR = "\0"  # Decoded text never holds it.
_EXCEL_HINT = re.compile(r"\"?sep=(.)\"?\n", re.IGNORECASE)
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
    if hint := _EXCEL_HINT.match(file.text):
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
    text = _EXCEL_HINT.sub("\n", file.text, count=1) if _EXCEL_HINT.match(file.text) else file.text
    quoting = '"' in text
    if quoting and not _quotes_are_sound(text, separator):
        unpadded = re.sub(f'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
        if _quotes_are_sound(unpadded, separator):
            text = unpadded
        elif separator in ("\t", NO_SEPARATOR):
            quoting = False  # Most TSV writers leave quotation marks as they are.
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
    )
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise file.error(
            f"line {line}: a quotation mark is not closed, or not doubled inside a quoted cell"
        ) from error


def _quotes_are_sound(text: str, separator: str) -> bool:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        # Two stray marks in a TSV file would swallow the rows between them.
        return not any("\n" in cell and "\t" in cell for row in rows for cell in row)
    except csv.Error:
        return False
