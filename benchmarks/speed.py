"""Gram matrices on one thread, ratkern beside a peer, after checking that the values agree.

    pip install gkmsvm-lite strkernels
    python benchmarks/speed.py [WORD ...]      only the rows that mention every word

Rates are distinct pairs per CPU-second, with encoding included and compilation excluded.
"""

import multiprocessing
import os
import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import peers

import ratkern as rk

LETTERS = {"DNA": "ACGT", "protein": "ACDEFGHIKLMNPQRSTVWY"}


@dataclass(frozen=True)
class Row:
    kernel: rk.Kernel
    workload: tuple[str, int, int]
    peer: Callable
    peer_strings: int
    target: float


GAPPED = rk.Normalized(rk.GappedKmer(11, 7, 3, weights="estimated", both_strands=True))
GAPPY = rk.GappyNGram(n=5, min_n=1, decay=0.5)
ROWS = [
    Row(GAPPED, ("DNA", 1000, 100), peers.gkmsvm_lite, 1000, 5),
    Row(GAPPY, ("protein", 500, 200), peers.strkernels_gappy, 80, 15),
    Row(GAPPY, ("DNA", 1000, 100), peers.strkernels_gappy, 160, 500),
]


def strings_of(kind, count, length):
    rng = random.Random(0)
    return ["".join(rng.choices(LETTERS[kind], k=length)) for _ in range(count)]


def timed(gram, strings):
    """The matrix, and the best rate of up to five runs, stopping after five seconds."""
    gram(strings[:40])
    seconds = []
    while len(seconds) < 5 and sum(seconds) < 5:
        began = time.process_time()
        matrix = gram(strings)
        seconds.append(time.process_time() - began)
    return matrix, len(strings) * (len(strings) + 1) / 2 / min(seconds)


def in_own_process(gram, strings):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(timed, gram, strings).result()


def main():
    for library in "OMP", "OPENBLAS", "MKL", "NUMBA":
        os.environ[f"{library}_NUM_THREADS"] = "1"
    print("| Kernel | Strings | Pairs/s | Peer | Its strings | Its pairs/s | Ratio | Target |")
    for row in ROWS:
        title = "| `{}` | {} {:,} x {} |".format(row.kernel, *row.workload)
        if not all(word in f"{title} {row.peer.__name__}" for word in sys.argv[1:]):
            continue
        strings, fewer = strings_of(*row.workload), row.peer_strings
        ours, our_rate = in_own_process(partial(row.kernel, n_jobs=1), strings)
        theirs, their_rate = in_own_process(row.peer, strings[:fewer])
        np.testing.assert_allclose(ours[:fewer, :fewer], theirs, rtol=1e-5, atol=1e-7)
        print(
            f"{title} {our_rate:,.0f} | {row.peer.__name__} | {fewer:,} | {their_rate:,.0f} "
            f"| {our_rate / their_rate:,.1f}x | {row.target}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
