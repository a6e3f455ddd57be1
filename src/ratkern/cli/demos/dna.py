"""Finds which DNA sequences hold a planted binding site."""

import random

import ratkern as rk
from ratkern.cli.models import predictions_of
from ratkern.learn.predictions import measure
from ratkern.report.tables import print_figures

MOTIF = "TGCTGAGTCAGG"
_LENGTH = 100
_COMPLEMENT = str.maketrans("ACGT", "TGCA")


def _sequence(rng: random.Random, is_bound: bool) -> str:
    bases = rng.choices("ACGT", k=_LENGTH)
    if is_bound:
        site = "".join(base if rng.random() < 0.9 else rng.choice("ACGT") for base in MOTIF)
        start = rng.randrange(_LENGTH - len(site))
        bases[start : start + len(site)] = rng.choice([site, site[::-1].translate(_COMPLEMENT)])
    return "".join(bases)


def run() -> None:
    rng = random.Random(0)
    labels = ["site", "none"] * 500
    sequences = [_sequence(rng, label == "site") for label in labels]
    print(f"DNA: 1,000 random sequences; half hide a noisy copy of {MOTIF} on either strand.")
    model = rk.RationalSVC().fit(sequences[:800], labels[:800])
    predictions = predictions_of(model, model.decision_function(sequences[800:]))
    print_figures("Trained on 800 and tested on the rest:", measure(predictions, labels[800:]))
