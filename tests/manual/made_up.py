"""Small generated stand-ins for the files that the manual's commands name."""

import gzip
import json
import random
from pathlib import Path

import numpy as np

WORDS = ["<eps>", "my", "the", "bill", "card", "please", "now"]
LETTERS = ["<pad>", "|", *sorted(set("".join(WORDS[1:])))]
COPY = "".join(f"0\t0\t{symbol}\t{symbol}\t0.25\n" for symbol in "ab") + "0\n"


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    content = content.encode()
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)


def table(header, rows, between="\t"):
    return "".join(between.join(map(str, row)) + "\n" for row in [header.split(), *rows])


def fasta(records):
    return "".join(f">{name}\n{text}\n" for name, text in records)


def dna(draw):
    def bases(length):
        return "".join(draw.choices("ACGT", k=length))

    def peak():
        return bases(at := draw.randrange(20)) + "TGACTCAGCA" + bases(20 - at)

    peaks = [(f"peak{number}", peak()) for number in range(20)]
    others = [(f"other{number}", bases(30)) for number in range(20)]
    for name in "peaks", "test-peaks", "test", "new":
        write(f"{name}.fa", fasta(peaks))
    for name in "background", "test-background":
        write(f"{name}.fa", fasta(others))
    write(
        "peaks.tsv", table("id label", [(name, "AP"[at % 2]) for at, (name, _) in enumerate(peaks)])
    )
    write("genome.fa.gz", fasta([("chr1", bases(400))]))
    labelled = [(int(name[0] == "p"), text) for name, text in peaks + others]
    write("CTCF.train.fasta", fasta(labelled))
    write("splice.csv", table("label sequence", labelled, ","))
    affinities = [(text, text.count("G") + draw.random()) for _, text in labelled]
    write("affinities.tsv", table("sequence affinity", affinities))
    write("new.tsv", table("id sequence", peaks))


def proteins(draw):
    def member(residues):
        return "M" + "".join(draw.choices(residues, k=11))

    write(
        "families.sto",
        "".join(
            f"# STOCKHOLM 1.0\n#=GF ID {name}\na {member(residues)}\nb {member(residues)}\n//\n"
            for name, residues in {"acidic": "DEL", "basic": "KRH"}.items()
        ),
    )
    write("proteins.fasta", fasta([("a", member("DEL")), ("b", member("KRH"))]))


def profiles():
    import pyhmmer

    alphabet = pyhmmer.easel.Alphabet.amino()
    with (
        pyhmmer.easel.MSAFile("families.sto", digital=True, alphabet=alphabet) as families,
        Path("profiles.hmm").open("wb") as stream,
    ):
        builder, background = pyhmmer.plan7.Builder(alphabet), pyhmmer.plan7.Background(alphabet)
        builder.build_msa(next(iter(families)), background)[0].write(stream)


def posteriors(words):
    """Each letter for a frame, and then a blank."""
    best = [column for letter in "|".join(words) for column in (LETTERS.index(letter), 0)]
    return np.log(0.99 * np.eye(len(LETTERS))[best] + 0.01 / len(LETTERS))


def speech(draw):
    calls = {
        f"call{number}": [draw.choice(WORDS[1:3]), label, draw.choice(WORDS[5:])]
        for number, label in enumerate(["bill", "card"] * 10)
    }
    for name in "labels", "calls", "test", "upset":
        write(f"{name}.tsv", table("id label", [(key, said[1]) for key, said in calls.items()]))
    write("words.txt", "".join(f"{word} {number}\n" for number, word in enumerate(WORDS)))
    archive = ""
    for key, said in calls.items():
        arcs = [(at, word, 0) for at, word in enumerate(said)] + [(1, "now", 2)]
        archive += f"{key}\n"
        archive += "".join(f"{at} {at + 1} {WORDS.index(w)} {cost},0,\n" for at, w, cost in arcs)
        archive += "3\n\n"
        links = [f"J={j} S={a} E={a + 1} W={w} l={-c}\n" for j, (a, w, c) in enumerate(arcs)]
        for folder in "slf-folder", "lattices/train", "lattices/new", "calls", "test", "new":
            write(f"{folder}/{key}.slf", "N=4 L=4\n" + "".join(links))
        heard = {"alternatives": [{"transcript": " ".join(said), "confidence": 0.9}]}
        for name in f"transcribed/{key}.json", "new-call.json":
            write(name, json.dumps({"results": [heard]}))
    for name in "lat.1.gz", "test.lat.gz", "calls.lat.gz":
        write(name, archive)

    rows = [(key, " ".join(s[:n]), n - 4, s[1]) for key, s in calls.items() for n in (3, 2)]
    write("whisper-8best.tsv", table("id text logprob label", rows))
    clips = {key: posteriors(said) for key, said in calls.items()}
    np.savez("clips.npz", **clips)
    np.save("new.npy", clips["call0"])
    write("vocab.json", json.dumps({letter: at for at, letter in enumerate(LETTERS)}))
    for name in "train", "new":
        np.savez(f"{name}.npz", vocabulary=LETTERS, **clips)

    texts = [(" ".join(said), said[1]) for said in calls.values()]
    for name in "train", "test":
        write(f"{name}.csv", table("text label", texts, ","))
        np.save(f"{name}.npy", [[label == "bill", draw.random()] for _, label in texts])
    write("turns.tsv", table("text acts", [(t, ";".join(t.split()[1:])) for t, _ in texts]))


def languages(draw):
    strings = sorted({"".join(draw.choices("ab", k=draw.randint(1, 7))) for _ in range(100)})
    rows = [(text, "aa" in text) for text in strings]
    for name in "examples.txt", "train.txt", "test.txt", "rated.tsv", "data.tsv":
        write(name, table("string label", rows))
    write("normal.txt", "".join(f"{text}\n" for text, is_member in rows if is_member))
    write("today.txt", "".join(f"{text}\n" for text in strings))
    write("t.att", COPY)
    for name in "a.att", "b.att":
        write(name, "0\t1\ta\ta\t0.5\n0\t1\tb\tb\t1.5\n1\t2\tb\tb\n2\n")


def write_all():
    for kind in dna, proteins, speech, languages:
        kind(random.Random(0))
