import shutil
from xml.etree import ElementTree

import pytest

from ratkern import Automaton, RatkernError, RatkernWarning
from ratkern.automata import to_svg


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_symbols_stay_text():
    symbols = ["<b>x<b>", "&amp;", '"];x[', "\\N", "a\\", '\\"', "<eps>", "é"]
    svg = Automaton.from_string([*symbols, "ε", "\x1b"])._repr_svg_()
    shown = {node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert {*symbols, "“ε”", r"'\x1b'"} <= shown


def test_without_dot(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RatkernError, match="`dot` program"):
        to_svg(Automaton.from_string("a"))
    with pytest.warns(RatkernWarning, match="`dot` program"):
        assert Automaton.from_string("a")._repr_svg_() is None


def test_too_large():
    long = Automaton.from_string("a" * 3000)
    assert long._repr_svg_() is None
    with pytest.raises(RatkernError, match="too large"):
        to_svg(long)
