"""The timed parts of lattices.py. Each job runs in a process of its own, on one thread.

A job uses only what release 0.1.0 offers, so that the same code times both versions.
"""

import json
import os
import pickle
import resource
import subprocess
import sys
import tarfile
import tempfile
from math import comb
from pathlib import Path
from time import process_time

import numpy as np

import ratkern as rk

LIMIT_SECONDS = 15
REFUSED = "refused"
# How many lattices the last release can take, for DSTC2 and for CLINC.
SIZES = {
    "LocalAlignment": (40, 6),
    "Subsequence(3, distinct=False)": (2000, 120),
    "Subsequence(3)": (12, 4),
    "Mismatch(3, 1)": (12, 2),
    "Rational, drawn": (100, 16),
}
MANY, FEW = (2000, 80), (12, 3)


def edits(words, skip=0.3):
    """Sums over all the ways to delete and insert words, with an arc for each word."""
    steps = [step for a in words for step in [(a, a, 1), (a, None, skip), (None, a, skip)]]
    return rk.Transducer([(0, 0, *step) for step in steps], final=[0])


def bigrams(words):
    skips = [(q, q, a, None) for q in (0, 2) for a in words]
    return rk.Transducer(skips + [(q, q + 1, a, a) for q in (0, 1) for a in words], final=[2])


def vocabulary(items):
    return sorted(set().union(*(item.alphabet for item in items)))


def kernel_of(name, words):
    return {
        "LocalAlignment": lambda: rk.LocalAlignment(match=2, mismatch=-1, gap_open=2),
        "Subsequence(3, distinct=False)": lambda: rk.Subsequence(3, distinct=False),
        "Subsequence(3)": lambda: rk.Subsequence(3),
        "Mismatch(3, 1)": lambda: rk.Mismatch(3, 1, words),
        "Rational, drawn": lambda: rk.Rational(edits(words)),
        "NGram(2)": lambda: rk.NGram(2),
        "Factored, drawn": lambda: rk.Factored(bigrams(words)),
    }[name]()


def by_ratkern(name, items, labels):
    kernel = kernel_of(name, vocabulary(items))
    start = process_time()
    values = kernel(items, n_jobs=1)
    return process_time() - start, values[1, :2]


def by_pynini(name, items, labels):
    """Each lattice meets the transducer, or its factor, once. Then each pair is composed."""
    import pynini

    words = vocabulary(items)
    kernel = kernel_of(name, words)
    is_factored = name.startswith(("Subsequence", "Mismatch"))
    machine = rk.factorize(kernel, words) if is_factored else kernel.transducer(words)
    table = {word: label for label, word in enumerate([None, *words])}

    def converted(machine):
        fst = pynini.Fst("log64")
        fst.add_states(machine.num_states)
        fst.set_start(int(machine.initial.argmax()))
        for source, target, *tapes, weight in machine.arcs:
            cost = pynini.Weight("log64", -np.log(weight))
            fst.add_arc(source, pynini.Arc(table[tapes[0]], table[tapes[-1]], cost, target))
        for state in np.flatnonzero(machine.final):
            fst.set_final(state, pynini.Weight("log64", -np.log(machine.final[state])))
        return fst.arcsort()

    transducer, lattices = converted(machine), [*map(converted, items)]
    start = process_time()
    left = [pynini.compose(each, transducer).project("output").arcsort() for each in lattices]
    right, values = left if is_factored else lattices, np.zeros((len(items), len(items)))
    for i, j in np.ndindex(values.shape):
        if (i >= j or name.startswith("Rational")) and (both := left[i] @ right[j]).num_states():
            cost = pynini.shortestdistance(both, delta=1e-9, reverse=True)[both.start()]
            values[i, j] = np.exp(-float(cost))
    return process_time() - start, values[1, :2]


def by_training(name, items, labels):
    model = rk.RationalSVC(kernel_of(name, vocabulary(items)), n_jobs=1)
    start = process_time()
    model.fit(items, labels)
    return process_time() - start, model.decision_function(items[:200])


def work(job, name, path, count, warm_up):
    """A first run on a few items loads the compiled loops. A peer then has a limit on its time."""
    items, labels = pickle.loads(Path(path).read_bytes())
    job, count = globals()[job], int(count)
    if int(warm_up):
        job(name, items[: int(warm_up)], labels[: int(warm_up)])
    else:
        job(name, [rk.Automaton.from_string(x) for x in ("ab", "ba")], labels)
        resource.setrlimit(resource.RLIMIT_CPU, [int(process_time()) + 1 + LIMIT_SECONDS] * 2)
    seconds, values = job(name, items[:count], labels[:count])
    # getrusage would report the parent's peak, if that is higher.
    megabytes = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    print(json.dumps([seconds, megabytes, values.tolist()]))


def timed(job, name, path, count, *, warm_up=0, release=None):
    """Seconds, peak megabytes and some values; None if the time ran out; or REFUSED."""
    command = [sys.executable, __file__, job.__name__, name, *map(str, [path, count, warm_up])]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment |= {"PYTHONPATH": str(release / "src")} if release else {}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if release and "outgrew the limit" in done.stderr:
        return REFUSED
    if done.returncode > 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout) if done.returncode == 0 else None


def stored(data, folder, clinc=False):
    """Read once, so that no job pays for it."""
    if clinc:
        with tarfile.open(data / "speech/clinc-synthetic.tar.xz") as archive:
            files = sorted(
                (each for each in archive if "/train/" in each.name), key=lambda each: each.name
            )
            archive.extractall(
                folder, sorted(files[::6], key=lambda each: each.offset), filter="data"
            )
        found = rk.read(Path(folder, "clinc-synthetic/train"))
    else:
        dstc2 = data / "speech/dstc2"
        found = rk.read(dstc2 / "train.lat.txt.gz", labels=dstc2 / "train.labels.tsv")
    path = Path(folder, "clinc" if clinc else "dstc2")
    path.write_bytes(pickle.dumps((list(found.items), found.labels or [])))
    return path


def _ratio(theirs, ours, tolerance, factor=1):
    """`factor` times their seconds over ours, once their values are seen to agree."""
    if theirs is REFUSED:
        return REFUSED
    if theirs is None:
        return f"over {factor * LIMIT_SECONDS / ours[0]:,.0f}"
    np.testing.assert_allclose(theirs[2], ours[2], rtol=tolerance)
    return f"{factor * theirs[0] / ours[0]:,.0f}"


def _here(name, items, count):
    by_ratkern(name, items[: min(count, 20)], None)
    seconds, values = by_ratkern(name, items[:count], None)
    return seconds, None, values


def kernels(data, release):
    """A matrix by both versions, a large one by this one, and its time for a pair by pynini's."""
    print("| Data | Kernel | Lattices | Seconds | x release | Lattices | Seconds | MB | x pynini |")
    with tempfile.TemporaryDirectory() as folder:
        for which, title in enumerate(["DSTC2", "CLINC"]):
            path, many, few = stored(data, folder, title == "CLINC"), MANY[which], FEW[which]
            items = pickle.loads(path.read_bytes())[0]
            for name, sizes in SIZES.items():
                ours = _here(name, items, count := sizes[which])
                old = release and timed(by_ratkern, name, path, count, release=release)
                large = timed(by_ratkern, name, path, many, warm_up=20)
                pairs = (
                    (many / few) ** 2
                    if "Rational" in name
                    else comb(many + 1, 2) / comb(few + 1, 2)
                )
                same = large[0], None, _here(name, items, few)[2]
                cells = [count, f"{ours[0]:.3f}", _ratio(old, ours, 1e-8) if release else ""]
                cells += [many, f"{large[0]:.1f}", f"{large[1]:.0f}"]
                cells.append(_ratio(timed(by_pynini, name, path, few), same, 1e-4, pairs))
                print("|", " | ".join(map(str, [title, name, *cells])), "|", flush=True)


def counter(data):
    """A bigram counter with an arc for every word, against the built-in one."""
    with tempfile.TemporaryDirectory() as folder:
        path = stored(data, folder)
        built_in, drawn = (
            timed(by_training, name, path, 10**6, warm_up=1600)
            for name in ("NGram(2)", "Factored, drawn")
        )
    for name, (seconds, megabytes, _) in ("NGram(2)", built_in), ("drawn", drawn):
        print(f"{name}: trained in {seconds:.1f} s and {megabytes:.0f} MB")
    print(f"the scores differ by at most {np.abs(np.subtract(built_in[2], drawn[2])).max():.1g}")


if __name__ == "__main__":
    work(*sys.argv[1:])
