"""The pictures of the language tutorial: python docs/images/draw_languages.py"""

import itertools
from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ratkern import automata, languages

HERE = Path(__file__).parent


def up_to(longest):
    return ["".join(s) for n in range(longest + 1) for s in itertools.product("abc", repeat=n)]


def learned(language, strings):
    return languages.LanguageSVM().fit(strings, [language(x) == 1 for x in strings])


def draw_margin(language, model, strings):
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.axvspan(-1, 1, color="0.92", label="margin")
    axes.axvline(0, color="0.4", linewidth=1)
    scores = np.round(model.decision_function(strings), 2)
    for verdict, name, marker in ((1, "in the language", "o"), (0, "outside it", "s")):
        counts = Counter(
            (score, len(x))
            for x, score in zip(strings, scores, strict=True)
            if language(x) == verdict
        )
        sizes = 12 * np.sqrt(list(counts.values()))
        axes.scatter(*zip(*counts, strict=True), sizes, marker=marker, alpha=0.7, label=name)
    axes.set(xlabel="score", ylabel="length of the string")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(HERE / "language-margin.png", dpi=100)


def main():
    language = languages.from_ideals("ab & !ba", "abc")
    drawings = {
        "dfa": language,
        "too-few": learned(language, up_to(2)).to_dfa(),
        "parity": languages.from_regex("b*(ab*ab*)*"),
    }
    for name, dfa in drawings.items():
        (HERE / f"language-{name}.svg").write_text(automata.to_svg(dfa), encoding="utf-8")
    draw_margin(language, learned(language, up_to(4)), up_to(7))


if __name__ == "__main__":
    main()
