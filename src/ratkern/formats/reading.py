"""`read`: from a data file of any format to a `Dataset`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from ratkern._base.errors import RatkernError, warn
from ratkern._base.progress import note, progress
from ratkern.formats.catalogue import FORMATS, detect_format, format_named
from ratkern.formats.dataset import Dataset
from ratkern.formats.labels import join_labels, own_labels, positive_class, tidy_labels
from ratkern.formats.lattices.building import Lattice, finish
from ratkern.formats.lattices.groups import grouped
from ratkern.formats.records import DataFile, Reading, Record, numbered, quoted
from ratkern.formats.source import PathLike, read_bytes, source_name
from ratkern.formats.symbols import KINDS, in_symbols

_MOST_REMARKS = 10
_RANGES = {
    "scale": (1e-9, 1e9, "above 0"),
    "acoustic_scale": (0, 1e9, "from 0 up"),
    "lm_scale": (0, 1e9, "from 0 up"),
    "word_penalty": (-1e9, 1e9, "of ordinary size"),
    "prune": (0, 1, "from 0 to 1"),
}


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
    words: PathLike | None = None,
    scale: float | None = None,
    acoustic_scale: float | None = None,
    lm_scale: float | None = None,
    word_penalty: float | None = None,
    posteriors: bool | None = None,
    prune: float | None = None,
    keep_markers: bool | None = None,
    semiring: str | None = None,
    family: bool | None = None,
    group_by: str | None = None,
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
        words: The table of a lattice file's word ids, such as Kaldi's words.txt.
        scale: The power to which each path's posterior is raised before renormalising.
        acoustic_scale, lm_scale, word_penalty: How a path is scored. They default to an SLF
            file's own, and to 0.1, 1 and 0 for Kaldi.
        posteriors: Use an SLF file's `p=` instead of its acoustic and language-model scores.
        prune: Remove arcs whose posterior probability is below this.
        keep_markers: Keep sentence markers and silence as words.
        semiring: What the weights of AT&T text are: "log" (costs, the default) or "real".
        family: Whether each alignment or FASTA file is one automaton, or its sequences.
        group_by: Make one automaton of the items that share this column, "id" or "label".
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
    records = in_symbols(
        records, source, reading, biological=FORMATS[reading.settings["format"]].biological
    )
    if (column := reading.option("group_by")) is not None:
        records = grouped(records, column, source, reading)
    if any(isinstance(record.item, Lattice) for record in records):
        records = finish(numbered(records), reading)
    if not records:
        raise RatkernError(f"{source}: every record is bad; the first: {reading.skipped[0]}")
    dataset = _assemble(records, source, reading)
    _report(dataset, reading)
    return dataset


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _check_options(path: PathLike, reading: Reading) -> None:
    given = reading.given
    for name, (low, high, wording) in _RANGES.items():
        value: Any = given.get(name, reading.saved.get(name))
        if value is not None and not (isinstance(value, Real) and low <= float(value) <= high):
            raise RatkernError(f"{_flag(name)} must be a number {wording}, not {quoted(value)}")
        if name in given:
            given[name] = float(given[name])
    sources: list[str] = [
        name for name in ("negatives", "labels", "label_from_id") if name in given
    ]
    if "label_column" in given and "labels" not in given:
        sources.append("label_column")
    if len(sources) > 1:
        raise RatkernError(f"{' and '.join(map(_flag, sources))} each give the labels; use one")
    if [path, given.get("negatives"), given.get("labels"), given.get("words")].count("-") > 1:
        raise RatkernError("standard input can stand for one file only")
    if "format" in given:
        given["format"] = format_named(given["format"])
    symbols = reading.setting("symbols", "chars")
    if symbols not in KINDS:
        raise RatkernError(f"symbols must be one of {', '.join(KINDS)}, not {quoted(symbols)}")


def _read_records(path: PathLike, reading: Reading) -> list[Record]:
    is_folder = path != "-" and Path(path).is_dir()
    records: list[Record] = []
    if not is_folder:
        records += _read_file(DataFile(source_name(path), read_bytes(path), reading))
    else:
        records += _read_folder(Path(path), reading)
    if not records:
        cause = f"; the first bad one: {reading.skipped[0]}" if reading.skipped else ""
        raise RatkernError(f"{source_name(path)}: it holds no records that can be read{cause}")
    reading.settings.setdefault("format", reading.format)
    return records


def _read_file(file: DataFile) -> Iterator[Record]:
    reading = file.reading
    reading.format = reading.option("format") or detect_format(file)
    before = len(reading.skipped)
    for number, record in enumerate(FORMATS[reading.format].read(file), 1):
        if record.id is None and (skipped := len(reading.skipped) - before):
            record = record._replace(id=str(number + skipped))
        yield record


def _read_folder(folder: Path, reading: Reading) -> Iterator[Record]:
    paths = [path for path in sorted(folder.glob("[!.]*")) if path.name != "words.txt"]
    first: tuple[str, Path] | None = None
    with progress("Reading", len(paths)) as advance:
        for path in paths:
            advance(1)
            try:
                file = DataFile(str(path), read_bytes(path), reading, in_folder=True)
                found = list(_read_file(file))
            except RatkernError as error:
                reading.reject(str(error))
                continue
            first = first or (reading.format, path)
            if reading.format != first[0]:
                reading.reject(f"{path}: it is {reading.format}, but {first[1].name} is {first[0]}")
                reading.format = first[0]
            elif len(found) == 1 and found[0].id is None:
                yield found[0]._replace(id=file.stem)
            else:
                yield from found


def _label(records: list[Record], source: str, reading: Reading) -> list[Record]:
    if (negatives := reading.option("negatives")) is not None:
        reading.remark(f"negatives from {source_name(negatives)}")
        sides = (("1", records), ("0", _read_records(negatives, reading)))
        return [
            Record(one.item, one.id, label, one.columns) for label, side in sides for one in side
        ]
    if (path := reading.option("labels")) is not None:
        return join_labels(records, DataFile(source_name(path), read_bytes(path), reading), source)
    return own_labels(records, source, reading)


def _assemble(records: list[Record], source: str, reading: Reading) -> Dataset:
    ids = [record.id or str(number) for number, record in enumerate(records, 1)]
    labels = None
    if records[0].label is not None:
        labels = tidy_labels([str(record.label) for record in records], source)
    names = dict.fromkeys(name for record in records if record.columns for name in record.columns)
    columns = {name: [(one.columns or {}).get(name, "") for one in records] for name in names}
    items = [record.item for record in records]
    settings = reading.settings
    positive = positive_class(labels)
    return Dataset(items, ids, labels, positive, settings["symbols"], columns, source, settings)


def _report(dataset: Dataset, reading: Reading) -> None:
    name = dataset.settings["format"]
    for option in sorted(reading.given.keys() - reading.consulted - {"skip_bad"}):
        warn(f"{dataset.source}: {_flag(option)} has no effect on this {name} data")
    if skipped := reading.skipped:
        warn(f"skipped {len(skipped):,} bad record{'s' * (len(skipped) > 1)}; first: {skipped[0]}")
    parts = [f"{len(dataset):,} record{'s' * (len(dataset) > 1)} ({name}, {dataset.symbols})"]
    parts += reading.remarks[:_MOST_REMARKS] + ["..."] * (len(reading.remarks) > _MOST_REMARKS)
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
