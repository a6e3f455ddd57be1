import pytest

import ratkern as rk
from ratkern._base import memory


@pytest.mark.parametrize(
    ("given", "size"), [("4G", 4e9), ("4gb", 4e9), ("0.5 GiB", 2**29), ("2000", 2e3), (1e6, 1e6)]
)
def test_sizes(given, size):
    assert memory.parse_size(given) == size


@pytest.mark.parametrize("given", ["", "4", "-1G", "lots", "4X", "nan", 0, float("inf"), True, []])
def test_bad_sizes(given):
    with pytest.raises(rk.RatkernError, match="such as 4G"):
        memory.parse_size(given)


def test_the_budget_covers_what_the_process_holds(monkeypatch):
    monkeypatch.setattr(memory, "_available", lambda: 8e9)
    monkeypatch.setattr(memory, "_resident", lambda: 3e9)
    with memory.budget("4G"):
        assert memory.room() == 1e9
        with memory.budget("1T"):
            assert memory.room() == 8e9
        assert not memory.fits(1.1e9)
    assert memory.room() == 6e9


def test_a_containers_limit_counts(monkeypatch, tmp_path):
    (tmp_path / "own").write_text("0::/job/step\n")
    for folder, limit in (("job", "300000000"), ("job/step", "max")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "memory.max").write_text(f"{limit}\n")
        (tmp_path / folder / "memory.stat").write_text("anon 100000000\nfile 150000000\n")
    monkeypatch.setattr(memory, "_CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_GROUP", tmp_path / "own")
    assert memory.room() == 150e6


def test_a_matrix_that_cannot_fit_is_refused_with_its_size_and_the_ways_out(cli, fasta, tmp_path):
    done = cli("gram", fasta(2000), "--output", tmp_path / "k.npy", "--max-memory", "10M")
    assert done.code == 1
    for words in ("2,000 x 2,000 needs 32 MB", "--max-memory 10 MB", "--output FILE.zarr"):
        assert words in done.err.splitlines()[-1]
    assert not (tmp_path / "k.npy").exists()


@pytest.mark.parametrize("command", ["train", "predict", "evaluate", "explain", "gram"])
def test_every_command_that_computes_takes_the_options(cli, command):
    shown = cli(command, "--help").out
    assert "--max-memory" in shown
    assert "--scheduler" in shown
