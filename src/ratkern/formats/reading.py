"""`read`: from a data file of any format to a `Dataset`."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ratkern._base.errors import RatkernError, warn
from ratkern._base.progress import note
from ratkern.formats.catalogue import FORMATS, detect_format, format_named
from ratkern.formats.columns import is_numeric
from ratkern.formats.dataset import Dataset
from ratkern.formats.labels import join_labels, positive_class, tidy_labels
from ratkern.formats.records import DataFile, Reading, Record, quoted
from ratkern.formats.source import PathLike, read_bytes, source_name
from ratkern.formats.symbols import KINDS, convert, infer_symbols

_MOST_CLASSES_SAVED = 1000


def read(
    path: PathLike,
    *,
    format: str | None = None,
    symbols: str | None = None,
    negatives: PathLike | None = None,
    labels: PathLike | None = None,
    label_from_id: bool = False,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    id_column: str | int | None = None,
    header: bool | None = None,
    keep_blank: bool | None = None,
    skip_bad: bool = False,
    like: Mapping[str, Any] | None = None,
) -> Dataset:
    r"""Read sequences, text or lattices, with their labels.

    Args:
        path: A file, compressed or not; a folder of files; or "-" for standard input.
        format: Found from the content unless given.
        symbols: "dna", "protein", "chars" or "words"; inferred unless given.
        negatives: A file of negative examples, labelled "0"; those of `path` get "1".
        labels: A table joined by id, or a bare list in the order of the records.
        label_from_id: Each id is the label, as in FASTA headers such as `>1`.
        text_column, label_column, id_column: A name, or a number from 1.
        header: Whether a table's first row names its columns; inferred unless given.
        keep_blank: With one item a line, a blank line is the empty string.
        skip_bad: Skip and count bad records, where they would be an error.
        like: The `settings` of an earlier dataset, to read this one in the same way.

    >>> import pathlib, tempfile
    >>> import ratkern as rk
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "sites.csv")
    ...     _ = path.write_text("sequence,label\nGATTACAGG,bound\nccgtatgca,free\n")
    ...     data = rk.read(path)
    >>> data.items, data.labels, data.symbols
    (['GATTACAGG', 'CCGTATGCA'], ['bound', 'free'], 'dna')
    """
    arguments = dict(locals())
    given = {name: value for name, value in arguments.items() if value is not None}
    for name in (
        "path",
        "like",
        *(flag for flag in ("label_from_id", "skip_bad") if not given[flag]),
    ):
        given.pop(name, None)
    reading = Reading(given, like or {})
    _check_options(path, reading)
    source = source_name(path)
    records = _label(_read_records(path, reading), source, reading)
    if not records:
        raise RatkernError(f"{source}: every record is bad; the first: {reading.skipped[0]}")
    dataset = _assemble(records, source, reading)
    _report(dataset, reading)
    return dataset


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _check_options(path: PathLike, reading: Reading) -> None:
    given = reading.given
    sources = [name for name in ("negatives", "labels", "label_from_id") if name in given]
    if "label_column" in given and "labels" not in given:
        sources.append("label_column")
    if len(sources) > 1:
        raise RatkernError(f"{' and '.join(map(_flag, sources))} each give the labels; use one")
    if [path, given.get("negatives"), given.get("labels"), given.get("words")].count("-") > 1:
        raise RatkernError("standard input can stand for one file only")
    symbols = reading.setting("symbols", "chars")
    if symbols not in KINDS:
        raise RatkernError(f"symbols must be one of {', '.join(KINDS)}, not {quoted(symbols)}")


def _open(path: PathLike, reading: Reading) -> DataFile:
    return DataFile(source_name(path), read_bytes(path), reading)


def _read_records(path: PathLike, reading: Reading) -> list[Record]:
    asked = reading.option("format")
    asked = asked and format_named(asked)
    is_folder = path != "-" and Path(path).is_dir()
    paths = sorted(Path(path).glob("[!.]*")) if is_folder else [path]
    records: list[Record] = []
    formats: dict[str, PathLike] = {}
    for each in paths:
        try:
            file = _open(each, reading)
            name = asked or detect_format(file)
            found = list(FORMATS[name].read(file))
        except RatkernError as error:
            if not is_folder:
                raise
            reading.reject(str(error))
            continue
        if is_folder and len(found) == 1 and found[0].id is None:
            found = [found[0]._replace(id=file.stem)]
        formats.setdefault(name, each)
        records += found
    if len(formats) > 1:
        kinds = " and ".join(f"{name} ({Path(each).name})" for name, each in formats.items())
        raise RatkernError(f"{path}: the folder mixes {kinds}; keep one format in it")
    if not records:
        cause = f"; the first bad one: {reading.skipped[0]}" if reading.skipped else ""
        raise RatkernError(f"{source_name(path)}: it holds no records that can be read{cause}")
    reading.settings.setdefault("format", next(iter(formats)))
    return records


def _label(records: list[Record], source: str, reading: Reading) -> list[Record]:
    if (negatives := reading.option("negatives")) is not None:
        reading.remark(f"negatives from {source_name(negatives)}")
        sides = (("1", records), ("0", _read_records(negatives, reading)))
        return [
            Record(one.item, one.id, label, one.columns) for label, side in sides for one in side
        ]
    if (labels := reading.option("labels")) is not None:
        return join_labels(records, _open(labels, reading), source)
    if reading.option("label_from_id") or _ids_are_saved_labels(records, reading.saved):
        return _label_from_id(records, source, reading)
    bare = [at for at, record in enumerate(records) if record.label is None]
    if 0 < len(bare) < len(records):
        message = f"{source}: record {bare[0] + 1} has no label"
        if reading.saved:
            warn(f"{message}, so the labels are not used")
            return [record._replace(label=None) for record in records]
        for at in bare:
            reading.reject(f"{source}: record {at + 1} has no label")
        return [record for record in records if record.label is not None]
    return records


def _ids_are_saved_labels(records: list[Record], saved: Mapping[str, Any]) -> bool:
    known = saved.get("labels_in_ids")
    if known is None or records[0].label is not None:
        return False
    ids = list({record.id or "" for record in records})
    if known == "numbers":
        return is_numeric(ids) and not all(map(str.isdecimal, ids))
    return set(ids) <= set(known)


def _label_from_id(records: list[Record], source: str, reading: Reading) -> list[Record]:
    if any(record.id is None for record in records):
        raise RatkernError(f"{source}: --label-from-id needs ids, and these records have none")
    ids = list(dict.fromkeys(str(record.id) for record in records))
    if len(ids) == len(records) > 5 and not reading.saved and not is_numeric(ids):
        raise RatkernError(
            f"{source}: every id is different ({quoted(ids[0])}, {quoted(ids[1])}, ...), so they "
            "are not labels; use --labels or --negatives"
        )
    measured = is_numeric(ids) and any("." in name for name in ids)
    many = len(ids) > _MOST_CLASSES_SAVED
    reading.settings["labels_in_ids"] = "numbers" if measured or many else ids
    reading.remark("labels from the ids")
    return [Record(one.item, one.id, one.id, one.columns) for one in records]


def _assemble(records: list[Record], source: str, reading: Reading) -> Dataset:
    items = [record.item for record in records]
    ids = [record.id or str(number) for number, record in enumerate(records, 1)]
    labels = None
    if records[0].label is not None:
        labels = tidy_labels([str(record.label) for record in records], source)
    symbols = reading.setting("symbols")
    if symbols is None and any(isinstance(item, list) for item in items):
        symbols = "words"
    if symbols is None:
        symbols = infer_symbols(items, biological=FORMATS[reading.settings["format"]].biological)
    items = convert(items, symbols, ids, source, reading)
    names = dict.fromkeys(name for record in records if record.columns for name in record.columns)
    columns = {name: [(one.columns or {}).get(name, "") for one in records] for name in names}
    settings = {**reading.settings, "symbols": symbols}
    return Dataset(items, ids, labels, positive_class(labels), symbols, columns, source, settings)


def _report(dataset: Dataset, reading: Reading) -> None:
    name = dataset.settings["format"]
    for option in sorted(reading.given.keys() - reading.consulted - {"skip_bad"}):
        warn(f"{dataset.source}: {_flag(option)} has no effect on {name} data")
    if skipped := reading.skipped:
        warn(f"skipped {len(skipped):,} bad record{'s' * (len(skipped) > 1)}; first: {skipped[0]}")
    parts = [f"{len(dataset):,} record{'s' * (len(dataset) > 1)} ({name}, {dataset.symbols})"]
    parts += reading.remarks
    counts = Counter(dataset.labels or ())
    if dataset.positive is not None:
        positives = counts.pop(dataset.positive)
        ((other, negatives),) = counts.items()
        parts.append(
            f"{positives:,} positive ({quoted(dataset.positive)}), "
            f"{negatives:,} negative ({quoted(other)})"
        )
    elif counts:
        parts.append(f"{len(counts):,} distinct label{'s' * (len(counts) > 1)}")
    note(f"{dataset.source}: {'; '.join(parts)}")
