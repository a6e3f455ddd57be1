"""Weighted automata and transducers: machines are immutable, algorithms are functions."""

from ratkern.automata.composition import compose, composed_weight
from ratkern.automata.distance import shortest_distance, total_weight
from ratkern.automata.drawing import to_dot, to_svg
from ratkern.automata.epsilon import remove_epsilons
from ratkern.automata.machine import Automaton, Transducer
from ratkern.automata.regex import from_regex
from ratkern.automata.structure import closure, concat, invert, project, reverse, trim, union
from ratkern.automata.unweighted import (
    complement,
    determinize,
    difference,
    distinguishing_string,
    equivalent,
    minimize,
)
from ratkern.automata.weights import best_path, convert, push

__all__ = [
    "Automaton",
    "Transducer",
    "best_path",
    "closure",
    "complement",
    "compose",
    "composed_weight",
    "concat",
    "convert",
    "determinize",
    "difference",
    "distinguishing_string",
    "equivalent",
    "from_regex",
    "invert",
    "minimize",
    "project",
    "push",
    "remove_epsilons",
    "reverse",
    "shortest_distance",
    "to_dot",
    "to_svg",
    "total_weight",
    "trim",
    "union",
]
