"""Piecewise testability and its kin, straight from the definitions.

A DFA is (table, accepting), with start state 0 and letters numbered from 0.
"""

from itertools import combinations, product


def strings(alphabet, longest):
    return ["".join(s) for length in range(longest + 1) for s in product(alphabet, repeat=length)]


def subsequences(string, longest=None):
    lengths = range(1 + (len(string) if longest is None else longest))
    return {"".join(chosen) for length in lengths for chosen in combinations(string, length)}


def factors(string, longest=None):
    found = {string[i:j] for i in range(len(string) + 1) for j in range(i, len(string) + 1)}
    return {factor for factor in found if longest is None or len(factor) <= longest}


def is_j_trivial(table):
    """Whether no two elements of the transition monoid generate the same two-sided ideal."""
    letters = list(zip(*table, strict=True))

    def then(first, second):
        return tuple(second[state] for state in first)

    def ideal(element):
        found, waiting = {element}, [element]
        while waiting:
            one = waiting.pop()
            new = {f for g in letters for f in (then(one, g), then(g, one))} - found
            found |= new
            waiting += new
        return frozenset(found)

    seen = set()
    for element in ideal(tuple(range(len(table)))):
        if (own := ideal(element)) in seen:
            return False
        seen.add(own)
    return True


def is_k_testable(table, accepting, k):
    """Whether no set of subsequences of up to k letters occurs with both verdicts."""
    start = frozenset([()]), 0
    found, waiting, verdict_of = {start}, [start], {}
    while waiting:
        held, state = waiting.pop()
        if verdict_of.setdefault(held, accepting[state]) != accepting[state]:
            return False
        for letter, target in enumerate(table[state]):
            following = held | {(*u, letter) for u in held if len(u) < k}, target
            if following not in found:
                found.add(following)
                waiting.append(following)
    return True


def end_state(table, letters):
    state = 0
    for letter in letters:
        state = table[state][letter]
    return state


def count_accepting_both(x, y, n, alphabet):
    """K_n, by trying every table and every set of accepting states."""
    words = [[alphabet.index(symbol) for symbol in word] for word in (x, y)]
    rows = list(product(range(n), repeat=len(alphabet)))
    return sum(
        all(accepting[end_state(table, word)] for word in words)
        for table in product(rows, repeat=n)
        for accepting in product([False, True], repeat=n)
    )


def sampled_table(seed, n, letters, number):
    """One of the universal kernel's random tables, in Python's own integers."""

    def splitmix(state, counter):
        z = (state + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    stream = splitmix(splitmix(seed, n), number)
    return [[splitmix(stream, q * letters + a) % n for a in range(letters)] for q in range(n)]
