"""Finds the rules that an event log obeys, and the traces that were labelled wrongly."""

import random

import ratkern as rk

_EVENTS = ["open", "read", "write", "seek", "lock", "close"]
_COUNT, _FLIPPED = 600, 6


def _is_valid(trace: list[str]) -> bool:
    afterwards = trace[trace.index("close") :] if "close" in trace else []
    return "write" not in afterwards and trace.count("lock") < 3


def run() -> None:
    rng = random.Random(0)
    traces = [rng.choices(_EVENTS, k=rng.randint(6, 14)) for _ in range(_COUNT)]
    flipped = set(rng.sample(range(_COUNT), _FLIPPED))
    labels = [_is_valid(trace) != (number in flipped) for number, trace in enumerate(traces)]
    print(f"Language: {_COUNT} traces of events, of which {_FLIPPED} have the wrong label.")
    print("A valid trace never writes after a close, and locks at most twice. The learner says:")
    model = rk.LanguageLearner().fit(traces, labels)
    print("\n".join(f"  {rule}" for rule in model.rules_))
    print(model.report_)
    found = len(flipped.intersection(model.report_.suspects))
    print(f"Its training errors include {found} of the {_FLIPPED} wrong labels.")
