"""Tunes on each training set with the default budget and one core, then scores its test set once.

python benchmarks/tuning.py DATA_FOLDER [splice] [cpg] [dstc2] [clinc]
"""

import sys
import tarfile
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

import ratkern as rk


def row(name, train, test, figure, y=None, truth=None, **options):
    began = time.process_time()
    found = rk.tune(train, y, rk.RationalSVC(n_jobs=1), **options)
    seconds, winner = time.process_time() - began, found.leaderboard[0]
    print(name, found, sep="\n", file=sys.stderr)
    value = rk.evaluate(found.model, test, truth)[figure]
    print(
        f"| {name} | {value:.4f} | {seconds:.0f} | `{winner.kernel}` | {winner.C:g} |", flush=True
    )
    return value


def splice(folder):
    """Nested: each search sees only the other four folds."""
    data = rk.read(folder / "dna/splice.csv")
    items, labels = np.array(data.items), np.array(data.labels)
    accuracies = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(items, labels):
        fold = rk.Dataset(items[train].tolist(), [], symbols=data.symbols)
        accuracies.append(row("fold", fold, items[test], "accuracy", labels[train], labels[test]))
    print(f"| mean accuracy | {np.mean(accuracies):.4f} | | | |")


def cpg(folder):
    folder /= "dna/cpg"
    train = rk.read(folder / "cpg_train.txt", negatives=folder / "null_train.txt")
    test = rk.read(folder / "seqs_test.txt", labels=folder / "classes_test.txt")
    row("cpg", train, test, "accuracy")


def speech(folder, lattices, groups=None, **reading):
    sources = {
        "lattice": (lattices, reading),
        "one-best": (".onebest.txt", {"format": "kaldi-text"}),
    }
    for name, (ending, options) in sources.items():
        train, test = (
            rk.read(folder / f"{part}{ending}", labels=folder / f"{part}.labels.tsv", **options)
            for part in ("train", "test")
        )
        row(name, train, test, "accuracy", groups=groups)


def dstc2(folder):
    folder /= "speech/dstc2"
    speech(folder, ".lat.txt.gz", "caller", words=folder / "words.txt")


def clinc(folder):
    with tempfile.TemporaryDirectory() as unpacked:
        with tarfile.open(folder / "speech/clinc-synthetic.tar.xz") as archive:
            archive.extractall(unpacked, filter="data")
        speech(Path(unpacked) / "clinc-synthetic", "")


SUITES = {
    "splice": splice,
    "cpg": cpg,
    "dstc2": dstc2,
    "clinc": clinc,
}


def main():
    warnings.simplefilter("ignore", rk.RatkernWarning)
    for name in sys.argv[2:] or SUITES:
        print(f"\n| {name} | test | CPU s | kernel | C |\n|---|---|---|---|---|")
        SUITES[name](Path(sys.argv[1]))


if __name__ == "__main__":
    main()
