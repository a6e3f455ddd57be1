"""From the search's numbered literals to a rulebook that reads well and means the same."""

from collections.abc import Iterator, Sequence

from ratkern.languages.budget import Budget, BudgetError
from ratkern.languages.rules.edits import is_sound, unrolled
from ratkern.languages.rules.machines import pattern_dfa
from ratkern.languages.rules.patterns import AT_END, FIRST_LETTER, UNNAMED, Pattern
from ratkern.languages.rules.rulebook import Rulebook, stand_ins_for
from ratkern.languages.rules.search import Search
from ratkern.languages.rules.selection import Theory, in_order

_MOST_STATES = 2000


def rulebook_of(search: Search, theory: Theory, letters: Sequence[str]) -> Rulebook:
    patterns = {place: _plain(search, search.pool.patterns[place]) for place in theory.places}
    verdict = theory.verdict
    rules = [
        [(patterns[literal >> 1], not literal & 1) for literal in sorted(rule)]
        for rule in in_order(theory.rules)
    ]
    if not all(rules):
        verdict, rules = not verdict, []
    # De Morgan's laws turn one rule of many tests into many rules of one. Take the fewer "not"s.
    tests = [test for rule in rules for test in rule]
    if len(rules) in (1, len(tests)) and 2 * sum(wanted for _, wanted in tests) < len(tests):
        opposites = [(pattern, not wanted) for pattern, wanted in tests]
        verdict = not verdict
        rules = [[test] for test in opposites] if len(rules) == 1 else [opposites]
    ordered = (tuple(sorted(rule, key=lambda test: (not test[1], test[0]))) for rule in rules)
    return Rulebook(tuple(letters), verdict, tuple(sorted(ordered, key=lambda r: (len(r), r))))


def _plain(search: Search, pattern: Pattern) -> Pattern:
    """The same language without a tier, if there is a way to say that."""
    if not pattern.hidden:
        return pattern
    if UNNAMED not in search.present:
        # A symbol never seen goes with the majority.
        is_hidden = 2 * (pattern.hidden >> FIRST_LETTER).bit_count() >= search.sample.letters
        pattern = pattern.hiding(pattern.hidden & ~(1 << UNNAMED) | is_hidden << UNNAMED)
    for other in _without_tier(pattern):
        codes = sorted(set(stand_ins_for(search.present, [pattern, other])))
        budget = Budget(_MOST_STATES, "comparing patterns")
        try:
            is_same = pattern_dfa(other, codes, budget) == pattern_dfa(pattern, codes, budget)
        except BudgetError:
            break
        if is_same and is_sound(other, search.cover):
            return other
    return pattern


def _without_tier(pattern: Pattern) -> Iterator[Pattern]:
    yield pattern.hiding(0)
    for steps in unrolled(pattern):
        if steps[-1] != AT_END:
            yield Pattern(0, tuple(step & ~1 for step in steps))
