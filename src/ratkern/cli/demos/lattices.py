"""Routes noisy calls by the recogniser's best guess, and by its whole lattice."""

import math
import random

import ratkern as rk
from ratkern.automata import best_path

_REQUESTS = {
    "balance": ["what is my balance", "how much is left", "check my account"],
    "block": ["i lost my card", "block my card", "my card was stolen"],
    "pay": ["pay my bill", "how much is my bill", "send money to my account"],
    "agent": ["talk to a person", "i want an agent", "what was that"],
}
_VOCABULARY = sorted({word for texts in _REQUESTS.values() for word in " ".join(texts).split()})
_TRAINING, _TEST = 400, 400


def _heard(rng: random.Random, text: str) -> rk.Automaton:
    """Each word competes with three others and with silence, and is only likely to win."""
    arcs = []
    for at, word in enumerate(words := text.split()):
        rivals = [word, None, *rng.sample(_VOCABULARY, 3)]
        weights = [math.exp(rng.gauss(0.8 * (rival == word), 0.7)) for rival in rivals]
        total = sum(weights)
        arcs += [(at, at + 1, r, w / total) for r, w in zip(rivals, weights, strict=True)]
    return rk.Automaton(arcs, final=[len(words)])


def run() -> None:
    rng = random.Random(0)
    labels = rng.choices(list(_REQUESTS), k=_TRAINING + _TEST)
    said = [rng.choice(_REQUESTS[label]) for label in labels]
    lattices = [_heard(rng, text) for text in said]
    guesses = [list(best.input) for best in map(best_path, lattices) if best]
    print(f"Speech: {len(said)} calls of {len(_REQUESTS)} types, through a simulated recogniser.")
    print(f"It hears {said[0]!r} as {' '.join(guesses[0])!r}, but keeps its other guesses.")
    print(f"Trained on {_TRAINING} and tested on the rest, the call type is wrong for:")
    for name, items in (("the best guess alone", guesses), ("the whole lattice", lattices)):
        model = rk.RationalSVC(rk.NGram(2, min_n=1, boundaries=True))
        model.fit(items[:_TRAINING], labels[:_TRAINING])
        print(f"  {1 - model.score(items[_TRAINING:], labels[_TRAINING:]):5.1%} by {name}")
