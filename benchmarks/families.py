"""How often a protein's nearest HMMER profile is that of its own family.

python benchmarks/families.py DATA_FOLDER
"""

import sys
from pathlib import Path
from time import process_time

import numpy as np

import ratkern as rk

# Each alignment's profile. The first four share its name; globins45 is a wider set of globins.
MEMBERS = {
    "LuxC.sto": "LuxC",
    "Pkinase.sto": "Pkinase",
    "fn3.sto": "fn3",
    "globins4.sto": "globins4",
    "globins45.ali": "globins4",
}
KERNELS = [rk.NGram(n, alphabet="protein") for n in (2, 3, 4)]


def nearest_is_own(folder, kernel):
    """For each alignment, whether each of its sequences is nearest to its own profile."""
    files = [rk.read(path) for path in sorted(folder.glob("hmm/*.hmm"))]
    proteins = [data for data in files if data.symbols == "protein"]
    names = np.array([name for data in proteins for name in data.ids])
    profiles = [profile for data in proteins for profile in data.items]
    members = [rk.read(folder / "alignments" / name, family=False).items for name in MEMBERS]
    sequences = [row for rows in members for row in rows]
    # A profile holds every n-gram in every column, so one at a time needs far less memory.
    values = np.hstack([rk.Normalized(kernel)(sequences, [one], n_jobs=1) for one in profiles])
    nearest = np.split(names[values.argmax(axis=1)], np.cumsum([*map(len, members)]))
    return {
        name: found == own for (name, own), found in zip(MEMBERS.items(), nearest, strict=False)
    }


if __name__ == "__main__":
    print(f"| Kernel | {' | '.join(MEMBERS)} | CPU |")
    for each in KERNELS:
        start = process_time()
        hits = nearest_is_own(Path(sys.argv[1], "formats"), each).values()
        cells = " | ".join(f"{right.sum()} of {len(right)}" for right in hits)
        print(f"| {each} | {cells} | {process_time() - start:.1f} s |", flush=True)
