"""The part of speed.py that times whole jobs."""

import os
import resource
import subprocess
import tempfile
import time
from concurrent.futures import wait
from functools import partial
from pathlib import Path

import numpy as np
from matrices import LETTERS, items_of, process, random_strings

import ratkern as rk


def timed_command(*command, **environment):
    """CPU seconds, wall seconds and the output."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    finished = subprocess.run(
        [*map(str, command)],
        check=True,
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.perf_counter() - began, finished.stdout


def least_seconds(work, clock=time.process_time, runs=3):
    def once():
        began = clock()
        work()
        return clock() - began

    return min(once() for _ in range(runs))


def write_fasta(path, sequences):
    path.write_text("".join(f">{number}\n{text}\n" for number, text in enumerate(sequences)))
    return path


def ctcf(folder, part):
    return rk.read(folder / f"dna/encode/CTCF.{part}.fasta.gz", label_from_id=True)


def _two_files(data, work, step=1):
    pairs = list(zip(data.items, data.labels, strict=True))[::step]
    return [
        write_fasta(work / f"{wanted}.fa", [item for item, label in pairs if label == wanted])
        for wanted in "10"
    ]


def train_and_predict(folder):
    def measure(train, predict):
        seconds = timed_command(*train)[0]
        more, _, table = timed_command(*predict)
        rows = [line.split("\t") for line in table.splitlines()][-len(test) :]
        return seconds + more, np.array([float(row[-1]) for row in rows])

    with tempfile.TemporaryDirectory() as name:
        work, test = Path(name), ctcf(folder, "test")
        positives, negatives = _two_files(ctcf(folder, "train"), work)
        new, model = write_fasta(work / "new.fa", test.items), work / "model.npz"
        commands = (
            ["ratkern", "train", positives, "--negatives", negatives, "--model", model, "--jobs=1"],
            ["ratkern", "predict", model, new, "--jobs=1"],
        )
        ours, our_scores = min((measure(*commands) for _ in range(3)), key=lambda pair: pair[0])
        theirs, their_scores = measure(
            ["gkmsvm", "train", "-p", positives, "-n", negatives, "-o", model, "--device", "cpu"],
            ["gkmsvm", "predict", "-m", model, "-i", new, "--device", "cpu"],
        )
    np.testing.assert_allclose(our_scores, their_scores, atol=0.01)
    yield f"{ours:.1f} s of CPU on CTCF; gkmsvm-lite {theirs:.0f} s; {theirs / ours:.1f}x"


def scoring(folder):
    data = ctcf(folder, "train")
    for step in 10, 1:
        model = rk.RationalSVC(n_jobs=1).fit(data.items[::step], data.labels[::step])
        for length in 100, 300, 1000, 10_000, 100_000, 1_000_000:
            items = random_strings(LETTERS["DNA"], 2_000_000 // length, length)
            rate = 2 / least_seconds(partial(model.decision_function, items))
            yield f"{len(model.support_)} support items, length {length:,}: {rate:.1f} M bases/s"


def _matrix_on_one_thread(kernel, items):
    kernel(items, n_jobs=1)


def threads(folder):
    """Two processes that share nothing show how much the machine's second core can give."""
    dna, protein = random_strings("ACGT", 5000, 100), random_strings(LETTERS["protein"], 3000, 200)
    lattices = items_of("DSTC2 5000", folder)
    with process() as first, process() as second:

        def apart(kernel, items):
            wait([pool.submit(_matrix_on_one_thread, kernel, items) for pool in (first, second)])

        for kernel, items in [
            (rk.NGram(5), dna),
            (rk.NGram(5, 1), protein),
            (rk.NGram(3), lattices),
            (rk.Mismatch(5, 1, "protein"), protein),
            (rk.GappedKmer(11, 7, 3, weights="estimated", both_strands=True), dna[:4000]),
            (rk.GappedKmer(10, 4, alphabet="protein"), protein[:1000]),
            (rk.WeightedDegree(8), dna),
            (rk.GappyNGram(5, 0.5, min_n=1), protein[:300]),
            (rk.Subsequence(), protein[:700]),
            (rk.LocalAlignment(), protein[:400]),
            (rk.SmithWaterman(), protein[:700]),
            (rk.EditDistance(), protein[:1200]),
            (rk.Rational(rk.GappyNGram(3, 0.5).transducer("protein")), protein[:200]),
        ]:
            works = [partial(kernel, items, n_jobs=jobs) for jobs in (1, 2)]
            works.append(partial(apart, kernel, items))
            # In turns, so that a slow spell of the machine falls on all.
            seconds = [[least_seconds(w, time.perf_counter, 1) for w in works] for _ in range(4)]
            one, two, both = np.min(seconds, axis=0)
            gains = f"two threads give {one / two:.2f}x, and two processes {2 * one / both:.2f}x"
            yield f"{kernel!r:.30} on {len(items):,}, {one:.2f} s: {gains}"


def starting(folder):
    yield f"--help takes {min(timed_command('ratkern', '--help')[1] for _ in range(5)):.2f} s"
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        positives, negatives = _two_files(ctcf(folder, "train"), work, step=10)
        job = "ratkern", "train", positives, "--negatives", negatives, "--model", work / "model"
        first, *later = (timed_command(*job, NUMBA_CACHE_DIR=name)[1] for _ in range(4))
    yield f"training on 200 sequences takes {first:.1f} s at first, then {min(later):.1f} s"


JOBS = train_and_predict, scoring, threads, starting
