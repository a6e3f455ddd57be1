import re
import shlex
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/language-tutorial.md"


def settled(text):
    """The optimum is unique, but rounding decides among the sets of strings that support it."""
    return re.sub(r"support vectors +\d+", "support vectors", text)


def test_the_commands_print_what_the_page_shows(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (transcript,) = re.findall(r"```console\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    steps = [step.split("\n", 1) for step in transcript.split("$ ratkern ")[1:]]
    assert len(steps) == 5
    for command, shown in steps:
        done = cli(*shlex.split(command))
        assert done.code == 0, done.err
        assert settled(done.out) == settled(shown)
