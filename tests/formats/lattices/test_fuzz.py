"""Generated lattices must read back exactly; damaged ones give a distribution or our error.

RATKERN_FUZZ=100 runs a hundred times as many cases.
"""

import itertools
import math
import os
import random
from collections import Counter

import pytest
from lattice_samples import SAMPLES, WORDS

import ratkern as rk
from ratkern import RatkernError
from ratkern.automata import total_weight
from ratkern.formats.lattices import building

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::ratkern.RatkernWarning")

ROUNDS = int(os.environ.get("RATKERN_FUZZ", "1"))
FAMILIES = {
    "stockholm": "# STOCKHOLM 1.0\n#=GF ID fam\na MK-\nb ML.\n#=GC RF xx.\n\na EF\nb -W\n//\n",
    "clustal": "CLUSTAL W multiple sequence alignment\n\n\na    MKEF\nb    ML-W\n     *   \n",
    "a2m": ">a\nMKeF\n>b\nMLW\n",
}
PIECES = [
    *(bytes([byte]) for byte in b"\n\t -01,=()[]'\"\\#\0\xff\x7f"),
    *(b"", b"\n\n", b"9e999", b"1e308", b"-1e308", b"nan", b"inf", b"9" * 5000, "²".encode()),
]


def mutated(rng, sample):
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, other = rng.randrange(len(sample) + 1), rng.randrange(len(sample) + 1)
        piece = rng.choice(PIECES) if rng.random() < 0.8 else sample[other : other + 20]
        sample = sample[:at] + piece + sample[at + rng.choice([0, 0, 1, 1, 1, 2, 9, 999]) :]
    return sample


@pytest.mark.parametrize("name", SAMPLES | FAMILIES)
def test_mutated_files_give_a_distribution_or_our_error(read, name):
    sample = (SAMPLES | FAMILIES)[name]
    sample = sample if isinstance(sample, bytes) else sample.encode()
    format_name = name if name in FAMILIES else read(sample).settings["format"]
    rng = random.Random(name)
    for _ in range(50 * ROUNDS):
        options = rng.choice([{}, {}, {"prune": 0.3}, {"scale": 50}, {"posteriors": True}])
        try:
            data = read(mutated(rng, sample), format=rng.choice([format_name, None]), **options)
        except RatkernError:
            continue
        automata = [item for item in data.items if isinstance(item, rk.Automaton)]
        assert [total_weight(item) for item in automata] == pytest.approx([1] * len(automata))


def random_slots(rng):
    """Each slot is a list of (word id, probability); id 0 is ε."""
    return [
        [(word, rng.uniform(0.01, 1)) for word in rng.sample(range(3), rng.randint(1, 3))]
        for _ in range(rng.randint(1, 4))
    ]


def paths_through(slots):
    for path in itertools.product(*slots):
        words = tuple(["", "hi", "there"][word] for word, _ in path if word)
        yield words, math.prod(probability for _, probability in path)


def written(slots, name):
    def each(template, words):
        return [
            [
                template.format(s=at, e=at + 1, w=words[w], p=p, cost=-math.log(p), l=math.log(p))
                for w, p in slot
            ]
            for at, slot in enumerate(slots)
        ]

    def lines(template, words):
        return [line for slot in each(template, words) for line in slot]

    end = len(slots)
    match name:
        case "kaldi":
            rows = ["u", *lines("{s} {e} {w} {cost},0,1_2", "012"), str(end), ""]
        case "att":
            rows = [*lines("{s}\t{e}\t{w}\t{w}\t{cost}", "012"), str(end)]
        case "slf":
            links = lines("S={s} E={e} W={w} l={l}", ["!NULL", "hi", "there"])
            rows = [f"N={end + 1} L={len(links)}", *map("J={} {}".format, itertools.count(), links)]
        case "sausages":
            rows = ["u " + " ".join(f"[ {' '.join(slot)} ]" for slot in each("{w} {p}", "012"))]
        case "mesh":
            pairs = each("{w} {p}", ["*DELETE*", "hi", "there"])
            rows = [f"numaligns {end}", *(f"align {i} {' '.join(s)}" for i, s in enumerate(pairs))]
        case "plf":
            arcs = each("('{w}', {l}, 1),", ["*EPS*", "hi", "there"])
            rows = ["(" + "".join(f"({''.join(slot)})," for slot in arcs) + ")"]
        case "nbest":
            rows = ["id,text,prob", *(f"u,{' '.join(w)},{p}" for w, p in paths_through(slots))]
    return "\n".join(rows) + "\n"


FORMATS = ["kaldi", "att", "slf", "sausages", "mesh", "plf", "nbest"]


@pytest.mark.parametrize("name", FORMATS)
def test_generated_lattices_read_back_exactly(read, name):
    rng = random.Random(name)
    for _ in range(15 * ROUNDS):
        slots, scale, expected = random_slots(rng), rng.choice([1, 0.3]), Counter()
        for words, weight in paths_through(slots):
            # An n-best list adds up a repeated hypothesis before it is scaled.
            expected[words] += weight if name == "nbest" else weight**scale
        if name == "nbest":
            expected = Counter({words: weight**scale for words, weight in expected.items()})
        (automaton,) = read(written(slots, name), format=name, words=WORDS, scale=scale).items
        found = [automaton(words) * expected.total() for words in expected]
        assert found == pytest.approx(list(expected.values()))


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("limit", ["STATES", "ARCS"])
def test_a_lattice_past_a_limit_is_refused(read, monkeypatch, name, limit):
    text = written([[(1, 0.5), (2, 0.5)]] * 4, name)
    read(text, format=name)
    monkeypatch.setattr(building, f"MOST_{limit}", 4)
    with pytest.raises(RatkernError, match=f"limit of 4 {limit.lower()}"):
        read(text, format=name)


@pytest.mark.parametrize(
    "text", ["N=3 L=9000000\nI=0\n", "N=9000000 L=1\nJ=0 S=0 E=1\n", "numaligns 9000000\n"]
)
def test_a_header_past_a_limit_is_enough_for_a_refusal(read, text):
    with pytest.raises(RatkernError, match="more than the limit of"):
        read(text)
