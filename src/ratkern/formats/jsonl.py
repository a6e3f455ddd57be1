"""JSON Lines: an object, a string or a list of words on each line. Also one array of those."""

import json
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ratkern.formats.columns import Columns
from ratkern.formats.records import DataFile, Record, quoted
from ratkern.formats.source import numbered_lines
from ratkern.formats.table import SAMPLE_ROWS, Table, table_records

# Numbers stay as they were written.
_parse = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode


def looks_like_json(file: DataFile) -> bool:
    start = "".join("".join(file.head[:3])[:200].split())
    return file.suffix in (".jsonl", ".ndjson", ".json") or start.startswith(('{"', '[{"', '["'))


def _values(file: DataFile) -> Iterator[tuple[int, Any]]:
    if file.text.lstrip().startswith("["):
        try:
            whole = _parse(file.text)
        except (ValueError, RecursionError):
            whole = None
        if whole and (
            len(file.head) > 1 or not isinstance(whole[0], str) or file.suffix == ".json"
        ):
            yield from enumerate(whole, 1)
            return
    for number, line in numbered_lines(file.text):
        try:
            yield number, _parse(line)
        except (ValueError, RecursionError) as error:
            file.reject(f"line {number}", f"not JSON: {getattr(error, 'msg', 'nested too deeply')}")


def _cell(value: Any) -> str | list[str]:
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return [unicodedata.normalize("NFC", word) for word in value]
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip()
    return "" if value is None else json.dumps(value)


def open_json_table(file: DataFile) -> Table:
    objects = (
        (number, value if isinstance(value, dict) else {"text": value})
        for number, value in _values(file)
    )
    sample = list(islice(objects, SAMPLE_ROWS))
    names = list(dict.fromkeys(key for _, fields in sample for key in fields))
    if not names:
        raise file.error("it holds no records")
    values = [[str(_cell(fields.get(name))) for _, fields in sample] for name in names]

    def rows() -> Iterator[tuple[int, list[Any]]]:
        text = file.reading.settings.get("text_column")
        for number, fields in chain(sample, objects):
            row = {name: _cell(fields.get(name)) for name in names}
            if text in row and not isinstance(fields.get(text), type(row[text])):
                file.reject(f"line {number}", f"{quoted(text)} is not a string or a list of words")
            else:
                yield number, list(row.values())

    return Table(Columns(file, names, values, has_header=True), rows())


def read_json(file: DataFile) -> Iterator[Record]:
    return table_records(open_json_table(file))
