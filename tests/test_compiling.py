"""Compiling leaves the user's own Numba alone, and survives a damaged cache."""

import pickle
import subprocess
import sys

import numba
import pytest
from numba.experimental import jitclass

import ratkern as rk
from ratkern._base.jit import borrowing, compiled, inlined

LOOP = """
from ratkern._base.jit import compiled

@compiled
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
"""


def test_a_users_jitclass_compiles_after_ratkern_has_run():
    rk.NGram(2)(["abab"])

    @jitclass([("value", numba.int64)])
    class Box:
        def __init__(self, value):
            self.value = value

    assert Box(3).value == 3


@pytest.mark.parametrize("mark", [inlined, borrowing])
def test_a_helper_is_compiled_once_for_all_constants_and_refuses_python(mark):
    double = mark(lambda x: 2 * x)
    assert numba.njit(lambda x: double(1) + double(20) + double(x))(300) == 642
    assert double.signatures == [(numba.int64,)]
    with pytest.raises(TypeError, match="only a compiled loop"):
        double(1)


def test_a_loop_can_be_sent_to_another_process(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    loop = compiled(lambda x: 2 * x)
    sent = pickle.dumps(loop)
    monkeypatch.setattr(type(loop), "_memo", {})  # Another process has never seen it.
    received = pickle.loads(sent)
    assert received is not loop
    assert received(21) == 42


def test_a_damaged_cache_heals_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "loop.py").write_text(LOOP)

    def run():
        return subprocess.check_output([sys.executable, tmp_path / "loop.py"], text=True).split()

    assert run() == ["42", "0"]
    for suffix in "nbi", "nbc":
        (file,) = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(file.read_bytes()[:40])
        assert run() == ["42", "0"]
    assert run() == ["42", "1"]


def test_predicting_with_a_dna_model_imports_no_more_than_it_needs(tmp_path):
    model = rk.RationalSVC(rk.GappedKmer(5, 3, both_strands=True)).fit(["ACGTAC", "TTTTGA"], [0, 1])
    rk.save(model, tmp_path / "m.model")
    (tmp_path / "new.fa").write_text(">a\nACGTACGTTT\n")
    command = [sys.executable, "-X", "importtime", "-m", "ratkern", "predict", "m.model", "new.fa"]
    # The first run may have to compile.
    for _ in range(2):
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in imported
    heavy = {"sklearn", "scipy.sparse", "scipy.linalg", "scipy.special", "joblib", "graphviz"}
    assert not heavy & imported
