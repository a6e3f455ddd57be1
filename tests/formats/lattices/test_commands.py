"""Lattices, text and families through the command line, as a user mixes them."""

import json

import pytest

from ratkern.cli.demos import lattices as demo

CALLS = {"u1": "yes", "u2": "yes", "u3": "no", "u4": "no"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    archive = "".join(
        f"{name}\n0 1 1 0,{10 * (word == 'no')},\n0 1 2 0,{10 * (word == 'yes')},\n1 2 3\n2\n\n"
        for name, word in CALLS.items()
    )
    files = {
        "lat.txt": archive,
        "words.txt": "<eps> 0\nyes 1\nno 2\nplease 3\n",
        "labels": "".join(f"{name} {word}\n" for name, word in CALLS.items()),
        "text": "".join(f"{name} {word} please\n" for name, word in CALLS.items()),
        "bad.txt": archive + "u5\n0 1 9 0,0,\n1\n\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def predicted(finished):
    assert finished.code == 0, finished.err
    return dict(row.split("\t")[:2] for row in finished.out.splitlines()[1:])


LATTICES, TEXT = ["lat.txt"], ["text", "--format", "kaldi-text"]


@pytest.mark.parametrize(("training", "new"), [(LATTICES, TEXT), (TEXT, LATTICES)])
def test_lattices_and_text_mix(cli, folder, training, new):
    assert cli("train", *training, "--labels", "labels", "--model", "m").code == 0
    assert predicted(cli("predict", "m", *new)) == CALLS


def test_scores_are_said_aloud_and_kept_in_the_model(cli, folder):
    options = ["--acoustic-scale", 0.2, "--scale", 0.5, "--prune", 0.01]
    trained = cli("train", "lat.txt", "--labels", "labels", "--model", "m", *options)
    (folder / "words.txt").unlink()
    tested = cli("evaluate", "m", "lat.txt", "--labels", "labels", "--json")
    assert json.loads(tested.out)["accuracy"] == 1
    for said in ("1 × graph + 0.2 × acoustic", "the power 0.5", "below 0.01 pruned"):
        assert all(said in " ".join(run.err.split()) for run in (trained, tested))


def test_a_bad_utterance_stops_the_run_or_is_counted(cli, folder):
    train = "train", "bad.txt", "--labels", "labels", "--model", "m"
    stopped = cli(*train)
    assert stopped.code != 0
    assert "'u5': word id '9'" in stopped.err
    assert not (folder / "m").exists()
    assert "skipped 1 bad record" in cli(*train, "--skip-bad").err
    assert predicted(cli("predict", "m", "bad.txt", "--skip-bad")) == CALLS


def test_families_classify_single_proteins(cli, folder):
    rows = {"acid": "DEEDLE-DEW", "base": "KRRKHKR-KF", "oily": "LIVVILM-AF"}
    (folder / "families.sto").write_text(
        "".join(
            f"# STOCKHOLM 1.0\n#=GF ID {name}\na {row}\nb {row[::-1]}\n//\n"
            for name, row in rows.items()
        )
    )
    (folder / "new.fa").write_text(">p\nEEDLED\n>q\nVVILMA\n")
    options = ["--label-from-id", "--kernel", "NGram(n=2)", "--model", "m"]
    assert cli("train", "families.sto", *options).code == 0
    assert predicted(cli("predict", "m", "new.fa")) == {"p": "acid", "q": "oily"}


def test_the_demos_lattices_beat_its_best_guesses(capsys):
    demo.run()
    best_guess, lattice = (
        float(line.split("%")[0]) for line in capsys.readouterr().out.splitlines()[-2:]
    )
    assert lattice < best_guess - 5
