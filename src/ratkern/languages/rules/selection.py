"""Choosing the rules with the shortest description from a pool of patterns.

A literal is 2 * (a pattern's place in the pool), plus 1 if it is negated. A rule is a set of
literals that must all hold. A theory gives `verdict` to the strings that meet any of its rules.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ratkern._base.arrays import Array, Floats
from ratkern.languages.rules.corpus import bits_of_row
from ratkern.languages.rules.patterns import Pattern, pattern_bits, tier_bits
from ratkern.languages.rules.sample import Sample

Rule = frozenset[int]
Rules = frozenset[Rule]
MAX_RULES = 24
MAX_LITERALS = 5
_RULE_BITS = 2.0
_LITERAL_BITS = 2.5
_GROWN_AT_ONCE = 3
_PATCH_BITS = 8.0


class Theory(NamedTuple):
    cost: float
    verdict: bool
    rules: Rules

    @property
    def places(self) -> list[int]:
        return sorted(places_in(self.rules))

    def rank(self) -> tuple[float, bool, list[list[int]]]:
        """A total order, cheapest first."""
        return self.cost, self.verdict, sorted(map(sorted, self.rules))


def places_in(rules: Iterable[Rule]) -> set[int]:
    return {literal >> 1 for rule in rules for literal in rule}


def in_order(rules: Rules) -> list[Rule]:
    return sorted(rules, key=sorted)


class Pool:
    """The patterns proposed so far, with the strings that each holds."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.patterns: list[Pattern] = []
        self.sets: list[int] = []  # by literal
        self.rows = np.zeros((0, sample.words), np.uint64)
        self._bits = np.zeros(0)
        self._tiers = np.zeros(0, np.intp)
        self._tier_numbers = {0: 0}
        self._tier_bits = [0.0]
        self._place_of: dict[Pattern, int | None] = {}
        self._cheapest: dict[tuple[int, int], int] = {}

    def add(self, patterns: Iterable[Pattern], *, twins: bool = False) -> list[int | None]:
        """Each pattern's place; None if it holds all the examples or none.

        Unless `twins` are wanted, a shorter pattern that holds the same strings stands in for it.
        """
        patterns, sample = list(patterns), self.sample
        fresh = sorted(set(patterns) if twins else set(patterns) - self._place_of.keys())
        rows, kept = sample.matches(fresh), []
        bits, tiers = self._bits.tolist(), self._tiers.tolist()
        for number, (pattern, row) in enumerate(zip(fresh, rows, strict=True)):
            held = bits_of_row(row) & sample.everything
            length = pattern_bits(pattern, sample.letters)
            place = self._cheapest.get((held, pattern.hidden))
            if held & sample.real in (0, sample.real):
                place = None
            elif twins or place is None or length < bits[place]:
                place = self._cheapest[held, pattern.hidden] = len(self.patterns)
                if pattern.hidden not in self._tier_numbers:
                    self._tier_numbers[pattern.hidden] = len(self._tier_bits)
                    self._tier_bits.append(tier_bits(pattern.hidden, sample.letters))
                self.patterns.append(pattern)
                self.sets += [held, sample.everything ^ held]
                kept.append(number)
                bits.append(length)
                tiers.append(self._tier_numbers[pattern.hidden])
            self._place_of[pattern] = place
        self.rows = np.concatenate([self.rows, rows[kept]])
        self._bits, self._tiers = np.array(bits), np.array(tiers, np.intp)
        return [self._place_of[pattern] for pattern in patterns]

    def meeting(self, rule: Iterable[int]) -> int:
        held = self.sample.everything
        for literal in rule:
            held &= self.sets[literal]
        return held

    def covered(self, rules: Iterable[Rule]) -> int:
        held = 0
        for rule in rules:
            held |= self.meeting(rule)
        return held

    def outcomes(self, rules: Rules, place: int) -> tuple[int, int]:
        """What the rules would cover if one pattern held no string, and if it held all."""
        both = {2 * place, 2 * place + 1}
        without, within = (
            self.covered(rule - both for rule in rules if failed not in rule)
            for failed in sorted(both)
        )
        return without, within

    def description(self, rules: Iterable[Rule]) -> float:
        """Bits. A pattern or a tier that comes up again is not paid for again."""
        rules = list(rules)
        places = sorted(places_in(rules))
        tiers = sum(self._tier_bits[tier] for tier in sorted(set(self._tiers[places].tolist())))
        shape = sum(_RULE_BITS + _LITERAL_BITS * len(rule) for rule in rules)
        return float(self._bits[places].sum()) + tiers + shape

    def prices(self, rules: Iterable[Rule]) -> Floats:
        """What each pattern would add to the description; then the same for its negation."""
        places = list(places_in(rules))
        tiers = np.array(self._tier_bits)
        tiers[self._tiers[places]] = 0
        prices = self._bits + tiers[self._tiers] + _LITERAL_BITS
        prices[places] = _LITERAL_BITS
        return np.concatenate([prices, prices])

    def literal(self, column: int) -> int:
        """The literal at an index of `prices`."""
        negated, place = divmod(int(column), len(self.patterns))
        return 2 * place + negated

    def theory(self, verdict: bool, rules: Iterable[Rule]) -> Theory:
        rules = frozenset(rule for rule in rules if len(places_in([rule])) == len(rule))
        wrong = self.covered(rules) ^ self.sample.wanted[verdict]
        return Theory(self.sample.cost(wrong) + self.description(rules), verdict, rules)

    def wrong(self, theory: Theory) -> int:
        return self.covered(theory.rules) ^ self.sample.wanted[theory.verdict]


def polished(pool: Pool, theory: Theory) -> Theory:
    """Make the best small change until none helps."""
    while not pool.sample.is_exhausted:
        options = [pool.theory(theory.verdict, rules) for rules in changes(pool, theory)]
        best = min(options, key=lambda option: option.cost, default=theory)
        if best.cost >= theory.cost - 1e-9:
            break
        theory = best
    return theory


def without_patches(pool: Pool, theory: Theory) -> Theory:
    """Drop what barely pays for the few examples that it explains: they may be mislabelled.

    A short string takes no more bits to spell out in a rule than to name as an error.
    """
    real = pool.sample.real
    while True:
        errors = (pool.wrong(theory) & real).bit_count()
        simpler = (pool.theory(theory.verdict, rules) for rules in simplifications(theory.rules))
        doubtful = [
            other
            for other in simpler
            if (pool.wrong(other) & real).bit_count() > errors
            and other.cost < theory.cost + _PATCH_BITS
        ]
        if not doubtful:
            return theory
        theory = min(doubtful, key=Theory.rank)


def simplifications(rules: Rules) -> Iterator[Rules]:
    """Drop a rule, a literal, or all literals of one pattern."""
    for rule in in_order(rules):
        yield rules - {rule}
        for literal in sorted(rule):
            yield rules - {rule} | {rule - {literal}}
    for place in sorted(places_in(rules)):
        both = {2 * place, 2 * place + 1}
        for failed in sorted(both):
            yield frozenset(rule - both for rule in rules if failed not in rule)


def substituted(rules: Rules, literals: dict[int, int]) -> Rules:
    """Put `literals[place]` where the pattern at `place` stood."""
    return frozenset(
        frozenset(literals.get(old >> 1, old & ~1) ^ old & 1 for old in rule) for rule in rules
    )


def changes(pool: Pool, theory: Theory) -> Iterator[Rules]:
    rules, wanted = theory.rules, pool.sample.wanted[theory.verdict]

    def best_literal(without: int, within: int, paid: Iterable[Rule]) -> int:
        costs = pool.sample.costs(pool.rows, without ^ wanted, within ^ wanted)
        return pool.literal(int(np.argmin(costs + pool.prices(paid))))

    def completed(others: Rules, stem: Rule) -> Rules:
        covered = pool.covered(others)
        return others | {
            stem | {best_literal(covered, covered | pool.meeting(stem), [*others, stem])}
        }

    yield from simplifications(rules)
    if not pool.patterns:
        return
    stems: set[Rule] = {frozenset()}
    for rule in in_order(rules):
        shorter = [rule - {literal} for literal in sorted(rule)]
        for stem in shorter + [rule] * (len(rule) < MAX_LITERALS):
            yield completed(rules - {rule}, stem)
        stems.update(shorter)
    if len(rules) < MAX_RULES:
        for stem in in_order(frozenset(stems)):
            yield completed(rules, stem)
    for place in theory.places:
        if sum(place in places_in([rule]) for rule in rules) > 1:
            paid = [rule - {2 * place, 2 * place + 1} for rule in rules]
            yield substituted(rules, {place: best_literal(*pool.outcomes(rules, place), paid)})


def rebuilt(
    pool: Pool, verdict: bool, kept: Rules, *, thrifty: bool, banned: Sequence[int] = ()
) -> Theory:
    """Add rules to `kept` as in greedy set cover, and polish.

    A thrifty search takes the rule that costs least for each example that it explains, and so
    starts from specific rules; the other kind takes the rule that saves most.
    """
    theory = pool.theory(verdict, kept)
    while len(theory.rules) < MAX_RULES and pool.patterns and not pool.sample.is_exhausted:
        rule = _grown(pool, theory, thrifty, banned)
        if rule is None:
            break
        theory = pool.theory(verdict, theory.rules | {rule})
    return polished(pool, theory)


def _grown(pool: Pool, theory: Theory, thrifty: bool, banned: Sequence[int]) -> Rule | None:
    """Beam search over conjunctions, a literal at a time."""
    sample = pool.sample
    wanted = sample.wanted[theory.verdict]
    unexplained = sample.everything & ~pool.covered(theory.rules)
    # What an error is taken to cost while most of the errors are still to be explained.
    errors = min((pool.wrong(theory) & sample.real).bit_count(), sample.count // 20)
    worth = float(sample.error_bits[errors + 1] - sample.error_bits[errors])
    best: tuple[float, Rule | None] = (0.0, None)
    stems: list[Rule] = [frozenset()]
    for _ in range(MAX_LITERALS - 1):
        promising: dict[Rule, float] = {}
        before = best
        for stem in stems:
            region = unexplained & pool.meeting(stem)
            good, bad = (_counts(pool, region & side) for side in (wanted, ~wanted))
            paid = [*theory.rules, stem]
            bits = pool.prices(paid) + pool.description(paid) - pool.description(theory.rules)
            bits[[place + half for place in banned for half in (0, len(pool.patterns))]] = np.inf
            # A rule cannot live on near misses alone: they only offset those that it lets in.
            burden = bits + sample.miss_bits * (bad[1] - good[1])
            saving = worth * (good[0] - bad[0]) - burden
            merit = saving / np.maximum(good[0], 1) if thrifty else saving
            column = int(np.argmax(merit))
            if merit[column] > best[0] + 1e-9:
                best = float(merit[column]), stem | {pool.literal(column)}
            whole = [(region & sample.real & side).bit_count() for side in (wanted, ~wanted)]
            purity = np.log2(
                (good[0] + 1) / (good[0] + bad[0] + 2) * (sum(whole) + 2) / (whole[0] + 1)
            )
            promise = good[0] * purity - bits / 4
            for column in np.argsort(-promise)[:_GROWN_AT_ONCE].tolist():
                if promise[column] > 0 and bad[0][column] + bad[1][column]:
                    promising[stem | {pool.literal(column)}] = saving[column]
        stems = sorted(promising, key=lambda stem: -promising[stem])[:_GROWN_AT_ONCE]
        if best == before and best[1] is not None:
            break
    return best[1]


def _counts(pool: Pool, region: int) -> Array:
    """How many examples, and near misses, of a region meet each literal."""
    inside = pool.sample.balances(pool.rows, region)
    whole = [[(region & part).bit_count()] for part in (pool.sample.real, pool.sample.fake)]
    return np.concatenate([inside, whole - inside], axis=1)
