import runpy
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_table_of_eigenvalues(tmp_path, capsys):
    script = runpy.run_path(str(EXAMPLES / "edit_distance_eigenvalues.py"))
    script["main"](tmp_path / "plot.svg", 6)
    rows = capsys.readouterr().out.splitlines()[2:]
    assert rows[3] == "| 4 | 0.093720 | -0.042923 |"
    assert rows[5] == "| 6 | -0.024475 | -0.191605 |"
    assert "<svg" in (tmp_path / "plot.svg").read_text()
