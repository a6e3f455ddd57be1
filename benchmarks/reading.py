"""Reading at the usual size and at ten times that: python benchmarks/reading.py [RECORDS]

Each figure comes from a process of its own, after a small file has paid for the imports.
"""

import csv
import gzip
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BASES = 100
# A header, and a record from its number and sequence.
LAYOUTS = {
    "fasta": ("", ">r{0}\n{1}\n"),
    "fasta.gz": ("", ">r{0}\n{1}\n"),
    "fastq": ("", "@r{0}\n{1}\n+\n" + "I" * BASES + "\n"),
    "txt": ("", "{1}\n"),
    "csv": ("id,sequence,label\n", "r{0},{1},{2}\n"),
    "jsonl": ("", '{{"id": "r{0}", "sequence": "{1}", "label": {2}}}\n'),
}


def write(path, kind, count):
    header, record = LAYOUTS[kind]
    genome = "".join(random.Random(0).choices("ACGT", k=10**5 + BASES))
    with gzip.open(path, "wt", 1) if kind.endswith(".gz") else path.open("w") as stream:
        stream.write(header)
        for number in range(count):
            at = number * 7919 % 10**5
            stream.write(record.format(number, genome[at : at + BASES], number % 2))


def whole(path):
    from ratkern import read

    return len(read(path))


def batches(path):
    from ratkern.formats.reading import read_batches

    return sum(map(len, read_batches(path, 10_000)))


def peer(path):
    """Biopython for sequence files and the standard library for the rest, with no checks."""
    from Bio import SeqIO

    kind = path.split(".")[-2 if path.endswith(".gz") else -1]
    with (gzip.open if path.endswith(".gz") else open)(path, "rt") as stream:
        if kind in ("fasta", "fastq"):
            return len([(record.id, str(record.seq)) for record in SeqIO.parse(stream, kind)])
        parse = {"csv": csv.DictReader, "jsonl": lambda lines: map(json.loads, lines), "txt": iter}
        return len(list(parse[kind](stream)))


def measure(way, small, path):
    work = {"read": whole, "batches": batches, "peer": peer}[way]
    work(small)
    began = time.process_time()
    count = work(path)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps([count, time.process_time() - began, megabytes]))


def main(usual):
    print("| File | Records | read | in batches | peer | read / peer |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for kind in LAYOUTS:
            small, path = Path(folder, f"small.{kind}"), Path(folder, f"data.{kind}")
            write(small, kind, 20)
            for count in (usual, 10 * usual):
                write(path, kind, count)
                results = [
                    json.loads(
                        subprocess.check_output([sys.executable, __file__, way, small, path])
                    )
                    for way in ("read", "batches", "peer")
                ]
                assert [result[0] for result in results] == [count] * 3
                cells = " | ".join(
                    f"{seconds:.2f} s, {peak:.0f} MB" for _, seconds, peak in results
                )
                print(f"| {kind} | {count:,} | {cells} | {results[0][1] / results[2][1]:.1f} |")
            path.unlink()


if __name__ == "__main__":
    if len(sys.argv) == 4:
        measure(*sys.argv[1:])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
