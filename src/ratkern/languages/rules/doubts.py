"""Rival rules that the sample does not exclude, and strings whose labels would."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ratkern.languages.budget import Budget, BudgetError
from ratkern.languages.rules.edits import relatives
from ratkern.languages.rules.patterns import FIRST_LETTER, UNNAMED
from ratkern.languages.rules.rulebook import Rulebook, stand_ins_for
from ratkern.languages.rules.search import Search
from ratkern.languages.rules.selection import Theory, changes, substituted
from ratkern.languages.rules.tidying import rulebook_of

# A rival is plausible if its description is at most this much longer.
_PLAUSIBLE_BITS = 10.0
_RIVALS_PER_PATTERN = 8
_MOST_RIVALS = 40
_MOST_QUESTIONS = 5
_MOST_STATES = 5000


def questions(
    search: Search, theory: Theory, letters: Sequence[str]
) -> list[tuple[str, ...]] | None:
    """Shortest strings on which the most plausible rivals disagree with the theory.

    None if there are no such strings to offer, but some rival was too large to compare.
    """
    book, is_complete = rulebook_of(search, theory, letters), True
    asked: list[list[int]] = []
    for rival in islice(_rivals(search, theory), _MOST_RIVALS):
        try:
            question = _question(book, rulebook_of(search, rival, letters), search.present, asked)
        except BudgetError:
            is_complete = False
            break
        if question is not None:
            asked.append(question)
        if len(asked) == _MOST_QUESTIONS:
            break
    strings = [tuple(letters[code - FIRST_LETTER] for code in codes) for codes in asked]
    return strings if strings or is_complete else None


def _question(
    book: Rulebook, rival: Rulebook, present: Sequence[int], asked: list[list[int]]
) -> list[int] | None:
    """None if the two agree on all strings, or if a string in `asked` already parts them."""
    named = [code for code in present if code != UNNAMED]
    stand_in = dict(zip(named, stand_ins_for(named, book.patterns + rival.patterns), strict=True))
    codes, budget = sorted(set(stand_in.values())), Budget(_MOST_STATES, "comparing rules")
    ours, theirs = book.dfa_over(codes, budget), rival.dfa_over(codes, budget)
    with budget.as_max_states() as limit:
        disputed = ours.product(theirs, np.logical_xor, max_states=10 * limit)
    if any(disputed.accepts([str(stand_in[code]) for code in string]) for string in asked):
        return None
    shortest = disputed.shortest()
    return None if shortest is None else list(map(int, shortest))


def _rivals(search: Search, theory: Theory) -> Iterator[Theory]:
    """Theories that give every example the same verdict, the most plausible first."""
    pool, sample = search.pool, search.sample
    found = {*search.finalists, *(pool.theory(theory.verdict, r) for r in changes(pool, theory))}
    for place in theory.places:
        pattern = pool.patterns[place]
        others = relatives(pattern, search.codes(theory), search.cover)
        if pattern.hidden:
            others += [pattern.hiding(pattern.hidden ^ 1 << code) for code in search.present]
        if not others:
            continue
        order = np.argsort(search.judge(theory, place)(others), kind="stable")
        for twin in pool.add([others[k] for k in order[:_RIVALS_PER_PATTERN]], twins=True):
            if twin is not None:
                found.add(pool.theory(theory.verdict, substituted(theory.rules, {place: 2 * twin})))
    errors = pool.wrong(theory) & sample.real
    for rival in sorted(found - {theory}, key=Theory.rank):
        if rival.cost < theory.cost + _PLAUSIBLE_BITS and pool.wrong(rival) & sample.real == errors:
            yield rival
