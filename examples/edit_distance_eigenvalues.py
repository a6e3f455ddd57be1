"""exp(-edit distance) is not a positive definite kernel: its smallest eigenvalue goes negative.

    python examples/edit_distance_eigenvalues.py [PLOT.svg] [LONGEST]

Prints that eigenvalue for the binary strings of each length, and plots it.
"""

import sys
from itertools import product

from matplotlib.figure import Figure

import ratkern as rk

KERNEL = rk.EditDistance(gamma=1)


def smallest_eigenvalue(lengths):
    strings = ["".join(letters) for n in lengths for letters in product("ab", repeat=n)]
    return rk.definiteness(KERNEL, strings).smallest_eigenvalue


def main(plot="edit_distance_eigenvalues.svg", longest=8):
    lengths = range(1, int(longest) + 1)
    columns = {
        "length = n": [smallest_eigenvalue([n]) for n in lengths],
        "length ≤ n": [smallest_eigenvalue(range(n + 1)) for n in lengths],
    }
    print("| n | length = n | length <= n |\n|---|---|---|")
    for n, exactly, up_to in zip(lengths, *columns.values(), strict=True):
        print(f"| {n} | {exactly:.6f} | {up_to:.6f} |")

    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="grey", linewidth=0.8)
    for (label, values), marker in zip(columns.items(), "os", strict=True):
        axes.plot(lengths, values, marker=marker, label=label)
    axes.set(xlabel="n", ylabel="Smallest eigenvalue", title="exp(−edit distance), binary strings")
    axes.legend(frameon=False)
    figure.savefig(plot)


if __name__ == "__main__":
    main(*sys.argv[1:])
