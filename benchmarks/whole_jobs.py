"""Whole jobs beside an earlier release: scanning, long records, start-up and large outputs.

    python benchmarks/whole_jobs.py DATA OLD [JOB ...]

DATA is the folder of public data. OLD is the `src` folder of the earlier release, which also trains
the model that both use. Times are CPU seconds on one thread.
"""

import lzma
import os
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# What each program in a process of its own starts with.
PRELUDE = """
import sys, time, warnings, numpy as np, ratkern as rk
warnings.simplefilter("ignore")
model = rk.load("model").set_params(n_jobs=1)
def seconds(work, runs=1):
    times = []
    for _ in range(runs):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)
"""
SCANNING = """
window, size = map(int, sys.argv[1:])
text = open("genome.fa").read()[1_000_000 : 1_000_000 + size + window - 1]
if hasattr(rk, "window_scores"):
    scan = lambda text: rk.window_scores(model, text, window)
else:
    scan = lambda text: [hit.score for hit in rk.scan(model, [text], window, 1)]
scan(text[: 2 * window])
print(size / seconds(lambda: scan(text), 2))
"""
LONG_RECORDS = """
rng, longest, repeats = np.random.default_rng(0), int(sys.argv[1]), float(sys.argv[2])
def record(length):
    text = np.frombuffer(b"ACGT", np.uint8)[rng.integers(4, size=length)].tobytes().decode()
    size = int(repeats * length)
    return (text[:3] * size)[:size] + text[size:]
for length in 10 ** np.arange(3, longest + 1):
    X = [record(length) for _ in range(4)]
    fit = lambda: rk.RationalSVC(model.kernel_, n_jobs=1).fit(X, [0, 1, 0, 1])
    # Twice, since a new length may take a route that is not yet compiled.
    print(seconds(fit, 2), seconds(lambda: model.decision_function(X[:1]), 2))
"""


class Release:
    def __init__(self, work, source=None):
        self.work = work
        self.environment = os.environ | ONE_THREAD | ({"PYTHONPATH": str(source)} if source else {})

    def python(self, *arguments):
        """CPU seconds and peak megabytes. The output goes to the file `out`."""
        with (self.work / "out").open("wb") as out, (self.work / "err").open("wb") as err:
            command = [sys.executable, *map(str, arguments)]
            child = subprocess.Popen(
                command, stdout=out, stderr=err, cwd=self.work, env=self.environment
            )
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit((self.work / "err").read_text())
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6

    def ratkern(self, *arguments):
        return self.python("-m", "ratkern", *arguments, "--jobs=1")

    def figures(self, program, *arguments):
        self.python("-c", PRELUDE + program, *arguments)
        return [float(word) for word in (self.work / "out").read_text().split()]


def write_genome(work, name, size):
    text = (work / "genome.fa").read_text()[1_000_000:]
    (work / name).write_text(f">chr20\n{(text * (size // len(text) + 1))[:size]}\n")
    return name


def starting(new, old, data):
    write_genome(new.work, "one.fa", 100)
    runs = [
        [new.python("-c", "import numba")]
        + [each.ratkern("predict", "model", "one.fa") for each in (new, old)]
        for _ in range(3)
    ]
    base, ours, theirs = map(min, zip(*runs, strict=True))
    yield (
        f"one record: {ours[0] / base[0]:.1f}x `import numba` and {ours[1]:.0f} MB; "
        f"before, {theirs[0] / base[0]:.1f}x and {theirs[1]:.0f} MB"
    )


def scanning(new, old, data):
    for window in 100, 300:
        (ours,) = new.figures(SCANNING, window, 5_000_000)
        (theirs,) = old.figures(SCANNING, window, 8_000_000 // window)
        yield f"window {window}, step 1: {ours / 1e6:.1f} M bases/s; {ours / theirs:.0f}x"
    rates = []
    for release, size in (new, 9_000_000), (old, 500_000):
        genome = write_genome(new.work, "part.fa", size)
        options = "--window", 100, "--step", 1, "--output", "track.bedgraph"
        runs = [release.ratkern("predict", "model", genome, *options)[0] for _ in range(2)]
        rates.append(size / min(runs))
    yield f"with the track written: {rates[0] / 1e6:.1f} M bases/s; {rates[0] / rates[1]:.0f}x"


def long_records(new, old, data):
    for title, release, longest, repeats in [
        ("random", new, 7, 0),
        ("half repeats", new, 6, 0.5),
        ("before", old, 5, 0),
    ]:
        figures = release.figures(LONG_RECORDS, longest, repeats)
        for job, times in ("fitting four", figures[::2]), ("scoring one", figures[1::2]):
            worst = max(b / a for a, b in pairwise(times))
            shown = ", ".join(f"{1000 * each:,.0f}" for each in times)
            yield f"{title}, {job} of 1e3 to 1e{longest} bases: {shown} ms; worst step {worst:.0f}x"
    genome = write_genome(new.work, "huge.fa", 30_000_000)
    seconds, size = new.ratkern("predict", "model", genome, "--max-memory=1G")
    yield f"one record of 30 M bases under 1G: {seconds:.1f} s, {size:.0f} MB"


def kmers(new, old, data):
    theirs = old.ratkern("explain", "model", "--show", "kmers")[0]
    before = (new.work / "out").read_bytes().splitlines()
    ours = min(new.ratkern("explain", "model", "--show", "kmers")[0] for _ in range(2))
    pairs = zip(before, (new.work / "out").read_bytes().splitlines(), strict=True)
    changed = sum(a != b for a, b in pairs)
    yield f"{len(before):,} k-mers, {changed} lines differ: {ours:.1f} s; {theirs / ours:.0f}x"


MATRIX = """
from pathlib import Path
from ratkern.formats.matrices.writing import NamedMatrix, write_matrix
data = rk.read(sys.argv[1])
matrix = NamedMatrix(model.kernel_(data, n_jobs=1), data.ids, data.ids, None, None)
print(seconds(lambda: model.kernel_(data, n_jobs=1), 2))
print(seconds(lambda: write_matrix(Path("matrix.tsv"), matrix), 2))
"""


def matrix(new, old, data):
    computing, writing = new.figures(MATRIX, data / "dna/encode/CTCF.train.fasta.gz")
    yield f"2,000 x 2,000: {computing:.2f} s to compute, {writing:.2f} s to write as TSV"


JOBS = {job.__name__: job for job in (starting, scanning, long_records, kmers, matrix)}


def main(data, source, *names):
    data = Path(data).resolve()
    with tempfile.TemporaryDirectory() as name:
        new, old = Release(Path(name)), Release(Path(name), Path(source).resolve())
        with lzma.open(data / "dna/genome/hg19.chr20.first10Mb.fa.xz", "rt") as lines:
            bases = "".join(line.strip() for line in lines if line[0] != ">")
        (new.work / "genome.fa").write_text(bases)
        peaks = data / "dna/encode/CTCF.train.fasta.gz"
        old.ratkern("train", peaks, "--label-from-id", "--model", "model")
        for job in names or JOBS:
            for line in JOBS[job](new, old, data):
                print(f"{job}: {line}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
