"""JSON Lines: an object, a string or a list of words on each line. Also one array of those."""

import json
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ratkern.formats.columns import Columns
from ratkern.formats.records import BadRecord, DataFile, Record, quoted
from ratkern.formats.table import SAMPLE_ROWS, Table, table_records

# Numbers stay as they were written.
_parse = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode


def looks_like_json(file: DataFile) -> bool:
    start = "".join("".join(file.head[:3])[:200].split())
    return file.suffix in (".jsonl", ".ndjson", ".json") or start.startswith(('{"', '[{"', '["'))


def _is_one_array(file: DataFile) -> bool:
    """Not so where each line is a list of words."""
    if not file.opening.lstrip().startswith("["):
        return False
    try:
        first = _parse(file.head[0])
    except (ValueError, RecursionError):
        return True
    words = all(isinstance(value, str) for value in first)
    return len(file.head) == 1 and (file.suffix == ".json" or not words)


def _values(file: DataFile) -> Iterator[tuple[int, Any]]:
    if _is_one_array(file):
        try:
            values = _parse(file.text)
        except (ValueError, RecursionError) as error:
            raise file.error(f"line {getattr(error, 'lineno', 1)}: {_fault(error)}") from error
        yield from enumerate(values, 1)
        return
    for number, line in file.numbered_lines():
        try:
            yield number, _parse(line)
        except (ValueError, RecursionError) as error:
            yield number, BadRecord(_fault(error))


def _fault(error: Exception) -> str:
    return f"not JSON: {getattr(error, 'msg', 'nested too deeply')}"


def _cell(value: Any) -> str | list[str]:
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return [unicodedata.normalize("NFC", word) for word in value]
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip()
    return "" if value is None else json.dumps(value)


def open_json_table(file: DataFile) -> Table:
    objects = (
        (number, value if isinstance(value, dict | BadRecord) else {"text": value})
        for number, value in _values(file)
    )
    sample = list(islice(objects, SAMPLE_ROWS))
    sound = [fields for _, fields in sample if isinstance(fields, dict)]
    names = list(dict.fromkeys(chain.from_iterable(sound)))
    if not names:
        raise file.error(
            f"line {sample[0][0]}: {sample[0][1]}"
            if sample and not sound
            else "it holds no records"
        )
    values = [[str(_cell(fields.get(name))) for fields in sound] for name in names]

    def rows() -> Iterator[tuple[int, list[Any]]]:
        text = file.reading.settings.get("text_column")
        for number, fields in chain(sample, objects):
            if isinstance(fields, BadRecord):
                file.reject(f"line {number}", str(fields))
                continue
            row = {name: _cell(fields.get(name)) for name in names}
            if text in row and not isinstance(fields.get(text), type(row[text])):
                file.reject(f"line {number}", f"{quoted(text)} is not a string or a list of words")
            else:
                yield number, list(row.values())

    return Table(Columns(file, names, values, has_header=True), rows())


def read_json(file: DataFile) -> Iterator[Record]:
    return table_records(open_json_table(file))
