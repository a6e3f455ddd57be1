"""SRILM's word meshes: `numaligns N`, then `align position word posterior ...`."""

import re
from collections.abc import Iterator

from ratkern.formats.lattices.building import number, slots
from ratkern.formats.records import BadRecord, DataFile, Record, quoted

_SIZE = re.compile(r"\s*numaligns\s+\d+\s*")
_UNUSED = {"posterior", "info", "reference", "hyps", "time", "transcript"}


def looks_like_mesh(file: DataFile) -> bool:
    return any(map(_SIZE.fullmatch, file.head[:4]))


def _meshes(text: str) -> Iterator[list[list[str]]]:
    rows: list[list[str]] = []
    sized = False
    for row in filter(None, map(str.split, text.split("\n"))):
        if sized and row[0] in ("name", "numaligns"):
            yield rows
            rows, sized = [], False
        rows.append(row)
        sized |= row[0] == "numaligns"
    yield rows


def read_mesh(file: DataFile) -> Iterator[Record]:
    file.reading.remark("scores are the slots' posteriors")
    meshes = list(_meshes(file.text))
    for rows in meshes:
        header = {row[0]: " ".join(row[1:]) for row in rows if row[0] in ("name", "numaligns")}
        name = file.record_id(header.get("name"), alone=len(meshes) == 1)
        with file.record(name) as where:
            choices: dict[float, list[tuple[str, float]]] = {}
            for kind, *fields in rows:
                if kind == "align" and len(fields) % 2:
                    pairs = zip(fields[1::2], map(number, fields[2::2]), strict=True)
                    choices.setdefault(number(fields[0]), []).extend(pairs)
                elif kind not in header and kind not in _UNUSED and not kind.startswith("#"):
                    raise BadRecord(f"{quoted(' '.join([kind, *fields]))} is not a line of a mesh")
            if str(len(choices)) != header.get("numaligns"):
                promised = header.get("numaligns", "missing")
                raise BadRecord(f"numaligns is {promised}, but {len(choices)} slots follow")
            yield Record(slots(file.reading, where, [choices[at] for at in sorted(choices)]), name)
