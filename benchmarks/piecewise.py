"""Piecewise testability of MLRegTest's targets: python benchmarks/piecewise.py DATA_FOLDER

It checks each verdict against the published one, and takes every testable target round from DFA to
decision list, weights, support strings and DFA. Times are CPU seconds, after compiling.
"""

import csv
import statistics
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from ratkern import languages
from ratkern.formats.language import read_language


def round_trip(language):
    weights = languages.decision_list(language).weights()
    recovered = languages.support_to_weights(languages.weights_to_support(weights))
    return languages.hyperplane_to_dfa(recovered, language.alphabet)


def measure(path, timings):
    """The verdict, and whether the round trip gave the same DFA; None if it was not made."""

    def timed(step, function, argument):
        began = time.process_time()
        try:
            result = function(argument)
        except languages.BudgetError:
            result, step = None, f"{step}, stopped at the budget"
        timings[step].append((time.process_time() - began, path.stem))
        return result

    language = timed("read and minimise", read_language, path)
    if not timed("decide", languages.is_piecewise_testable, language):
        return False, None
    timed("smallest k", languages.smallest_k, language)
    again = timed("round trip", round_trip, language)
    return True, None if again is None else again == language


def main(data):
    tomita = {n: data / f"formats/dot/tomita_{n}.dot" for n in range(1, 8)}
    testable = [n for n, path in tomita.items() if measure(path, defaultdict(list))[0]]
    print(f"Piecewise-testable Tomita grammars: {testable}")

    folder, timings = data / "languages/mlregtest", defaultdict(list)
    with (folder / "languages.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["target_states"]]
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(folder / "small.tar.xz") as archive:
        archive.extractall(scratch, (m for m in archive if m.name.endswith(".att")), filter="data")
        paths = [Path(scratch, f"mlregtest/targets/{row['language']}.att") for row in rows]
        verdicts, trips = zip(*(measure(path, timings) for path in paths), strict=True)

    published = [row["target_is_piecewise_testable"] == "True" for row in rows]
    agreed = sum(ours == theirs for ours, theirs in zip(verdicts, published, strict=True))
    largest = max(int(row["target_states"]) for row in rows)
    print(f"MLRegTest: {agreed} of {len(rows)} verdicts agree; up to {largest} states")
    print(f"Round trips: {trips.count(True)} of {sum(verdicts)} give the same DFA")
    print(f"{'':<36}{'targets':>8}{'median':>9}{'slowest':>9}")
    for step, found in timings.items():
        median, (slowest, name) = statistics.median(seconds for seconds, _ in found), max(found)
        print(f"{step:<36}{len(found):>8}{median:>9.3f}{slowest:>9.3f}  {name}")
    return agreed == len(rows) and False not in trips


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1])))
