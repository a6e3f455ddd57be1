"""Each sample says "hi there" with probability 3/4 and "there" with 1/4."""

import json
import math
import random
import struct
import warnings

import pytest

import ratkern as rk
from ratkern import RatkernError, RatkernWarning
from ratkern.automata.distance import total_weight

L3 = math.log(3)
WORDS = "<eps> 0\nhi 1\nthere 2\n<s> 3\n"


def binary_archive(kind, key=b"u1"):
    def text(value):
        return struct.pack("<i", len(value)) + value

    def weight(graph, acoustic):
        return struct.pack("<ff", graph, acoustic) + struct.pack("<ii", 1, 7) * (b"compact" in kind)

    states = [[(1, 1, 0, 0), (0, 1, L3 / 2, 5 * L3)], [(2, 2, 4, 9000)], []]
    content = key + b" " + struct.pack("<i", 2125659606) + text(b"vector") + text(kind)
    content += struct.pack("<iiQqqq", 2, 0, 0, 0, len(states), 0)
    for arcs in states:
        content += weight(*[math.inf if arcs else 0] * 2) + struct.pack("<q", len(arcs))
        for word, target, *costs in arcs:
            content += struct.pack("<ii", 9, word) + weight(*costs) + struct.pack("<i", target)
    return content


COMPACT = f"u1\n0 5 3\n5 1 1 0,0,1_2\n5 1 0 {L3 / 2},{5 * L3},\n1 2 2 4,90000,7\n2 1,1,\n\n"
SLF = f"""# words on links
VERSION=1.0
UTTERANCE=u1
lmscale=10 wdpenalty=-2
N=3 L=3
I=0
I=1
I=2
J=0 S=0 E=1 W=hi a=-98 l=-1
J=1 S=0 E=1 W=!NULL a=-100 l={-1 - L3}
J=2 S=1 E=2 W=there a=-1e5 l=-3
"""
NODES = """N=5 L=5
I=4 W=!SENT_START
I=3 W=hi(2)
I=2 W=<sil>
I=1 W=there
I=0 W=</s>
J=0 S=4 E=3 a=0 p=0.75
J=1 S=4 E=2 a={} p=0.25
J=2 S=3 E=1 a=0 p=0.75
J=3 S=2 E=1 a=0 p=0.25
J=4 S=1 E=0 a=-9 p=1
"""
WITH_IDS = {
    "compact": COMPACT,
    "lattice": f"u1 \n0 1 9 1\n0 1 9 0 {L3},0\n1 2 8 2\n2\n",
    "binary compact": binary_archive(b"compactlattice44"),
    "binary lattice": binary_archive(b"lattice4"),
    "sausages": "u1 [ 0 1 ] [ 1 0.75 0 0.25 ] [ 2 1 ]\n",
}
WITH_WORDS = {
    "spelled archive": f"u1\n0 1 hi 0,0,\n0 1 <eps> {L3},0,\n1 2 there 0,0,\n2\n",
    "slf": SLF,
    "slf on nodes": NODES.format(-20 * L3),
    "slf long names": "base=10\nNODES=3 LINKS=3\nI=0\nI=1\nI=2\n"
    'J=0 START=0 END=1 WORD="hi" language=-1\n'
    f"J=1 START=0 END=1 language={-1 - math.log10(3)}\nJ=2 START=1 END=2 WORD=th\\145re\n",
    "slf linear": "base=0 N=3 L=3\nJ=0 S=0 E=1 W=hi l=0.3\nJ=1 S=0 E=1 l=0.1\nJ=2 S=1 E=2 W=there\n",
    "mesh": "name u1\nnumaligns 2\nposterior 4\nalign 0 hi 3 *DELETE* 1\n"
    "info 0 hi 0 1 -5 -2 : :\nalign 1 there 4\n",
    "plf logs": f"((('hi', 0, 1),('there', {-L3}, 2),),((\"there\", 0, 1),),)\n",
    "plf linear": "((('hi',0.75,1),('*EPS*',0.25,1)),(('there',1.0,1)))\n",
    "nbest": f"id\trank\tlogprob\ttext\nu1\t1\t-900\thi there\nu1\t2\t{-900 - L3}\t<s> there\n",
    "nbest repeats": "ID;Text;Prob\nu1;hi there;0,5\nu1;there;0,25\nu1;hi there;0,25\n",
}
SAMPLES = WITH_IDS | WITH_WORDS


def share(data):
    (automaton,) = data.items
    assert (automaton.semiring, data.symbols) == ("real", "words")
    assert total_weight(automaton) == pytest.approx(1)
    assert automaton(["hi", "there"]) + automaton(["there"]) == pytest.approx(1)
    return automaton(["hi", "there"])


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_distribution(read, name):
    options = {"words": WORDS} if name in WITH_IDS else {}
    assert share(read(SAMPLES[name], **options)) == pytest.approx(0.75)
    assert share(read(SAMPLES[name], scale=2, **options)) == pytest.approx(0.9)
    assert share(read(SAMPLES[name], prune=0.3, **options)) == pytest.approx(1)


def test_scales_and_penalties(read):
    assert share(read(COMPACT, words=WORDS, acoustic_scale=0.3)) == pytest.approx(0.9)
    assert share(read(COMPACT, words=WORDS, lm_scale=3)) == pytest.approx(0.9)
    assert share(read(COMPACT, words=WORDS, word_penalty=L3)) == pytest.approx(0.5)
    assert share(read(SLF, word_penalty=-2 - 10 * L3)) == pytest.approx(0.5)
    assert share(read(NODES.format(-L3), acoustic_scale=2)) == pytest.approx(0.9)
    assert share(read(NODES.format(0), posteriors=True)) == pytest.approx(0.75)


def test_the_scale_comes_before_any_underflow(read):
    data = read("u1\n0 1 hi 0,0,\n0 1 <eps> 5000,0,\n1 2 there\n2\n", scale=L3 / 5000)
    assert share(data) == pytest.approx(0.75)


def test_markers_can_be_kept(read):
    (automaton,) = read(COMPACT, words=WORDS, keep_markers=True).items
    assert automaton(["<s>", "there"]) == pytest.approx(0.25)


def test_a_model_remembers_its_words_and_scales(read):
    like = json.loads(json.dumps(read(COMPACT, words=WORDS, acoustic_scale=0.3).settings))
    assert share(read(COMPACT, like=like)) == pytest.approx(0.9)
    assert share(read(NODES.format(-20 * L3), like=like)) == pytest.approx(0.75)
    assert read("hi there\n", like=like).items == [["hi", "there"]]
    assert read("u1 3 1 2\n", format="kaldi-text", like=like).items == [["hi", "there"]]


def test_ids_and_words_never_mix_silently(read):
    ids = read(COMPACT)
    assert ids.items[0](["3", "2"]) == pytest.approx(0.25)
    with pytest.warns(RatkernWarning, match="knows word ids"):
        read("hi there\n", like=ids.settings)
    with pytest.raises(RatkernError, match="give --words"):
        read(COMPACT, like=read(SLF).settings)
    with pytest.raises(RatkernError, match="--symbols words"):
        read(SLF, like=read("hi there\n").settings)


def test_a_folder_goes_by_file_names_and_shares_its_symbols(tmp_path):
    (tmp_path / "all").mkdir()
    for name, text in {"b.slf": SLF, "a.lat": NODES.format(0), ".hidden": "?"}.items():
        (tmp_path / "all" / name).write_text(text)
    (tmp_path / "labels").write_text("b yes\na no\n")
    data = rk.read(tmp_path / "all", labels=tmp_path / "labels")
    assert (data.ids, data.labels) == (["a", "b"], ["no", "yes"])
    assert data.items[0].symbols is data.items[1].symbols
    (tmp_path / "all/notes").write_text("decoded on Monday\n")
    with pytest.raises(RatkernError, match=r"notes: it is lines, but a\.lat is slf"):
        rk.read(tmp_path / "all")


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("u2\n0 1 77 0,0,\n1\n\n", "word id '77'"),
        ("u2\n0 1 1 0,0,\n\n", "no path"),
        ("u2\n\n", "no path"),
        ("u2\n0 1 1 0,x,\n1\n\n", "not a number"),
        ("u2\n0 1 1 -inf,0,\n1\n\n", "infinite"),
        ("u2\n0 1 1 0,0,\n0 2 2 0,0,\n1\n", "truncated"),
    ],
)
def test_a_bad_utterance_is_named_or_skipped(read, bad, cause):
    with pytest.raises(RatkernError, match=f"data: 'u2': .*{cause}"):
        read(COMPACT + bad, words=WORDS)
    with pytest.warns(RatkernWarning, match="skipped 1 bad record"):
        assert read(COMPACT + bad, words=WORDS, skip_bad=True).ids == ["u1"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (binary_archive(b"lattice4") + binary_archive(b"lattice4", b"u2")[:-9], {}, "'u2'.*trunc"),
        (SLF[: SLF.index("J=2")], {}, "'u1': it is truncated"),
        (SLF.replace("E=2", "E=7"), {}, "node '7'"),
        (SLF.replace("S=0 E=1 W=hi", "S=0 E=0 W=hi a=0").replace("a=-98 l=-1", "l=9"), {}, "start"),
        (SLF, {"posteriors": True}, "no posterior"),
        (
            NODES.replace("0.75", "1").replace("0.25", "1").format(0),
            {"posteriors": True},
            "every p=",
        ),
        ("u1 [ 1 0.5 2 0.5 ] [ 2 1", {}, "'u1': slot 2"),
        ("numaligns 2\nalign 0 a 1\n", {}, "numaligns is 2, but 1"),
        ("((('a', 0, 1),),)\n((('a', 0, 2),),)\n", {}, "line 2: node 1 has a jump"),
        ("((('a', 0, 1),),(('b', 0", {}, "line 1: not a whole"),
        (COMPACT, {"labels": "id,label\nu1,\n"}, "'u1' has no label"),
    ],
    ids=range(11),
)
def test_damage_is_named(read, text, options, message):
    with pytest.raises(RatkernError, match=message):
        read(text, **options)


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_files_give_a_distribution_or_our_error(read, name):
    sample = SAMPLES[name] if isinstance(SAMPLES[name], bytes) else SAMPLES[name].encode()
    format_name = read(sample).settings["format"]
    rng = random.Random(name)
    pieces = [b"", b"\n", b" ", b"-", b"0", b"1", b"9e999", b"nan", b",", b"=", b"(", b"]", b"\xff"]
    for _ in range(60):
        at = rng.randrange(len(sample))
        mutant = sample[:at] + rng.choice(pieces) + sample[at + rng.choice([0, 1, 2, 9, 999]) :]
        try:
            with warnings.catch_warnings(action="ignore", category=RatkernWarning):
                data = read(mutant, format=format_name)
        except RatkernError:
            continue
        assert [total_weight(item) for item in data.items] == pytest.approx([1] * len(data))
