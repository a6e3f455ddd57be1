"""The manual's examples run, its commands exist, and its links lead somewhere."""

import re

import pytest
import typer

import ratkern as rk
from manual.pages import MANUAL, PAGES, ROOT, blocks_of, commands_of, examples_of
from ratkern.cli.app import build


def parse(command, words):
    while hasattr(command, "commands") and words[0] in command.commands:
        command, words = command.commands[words[0]], words[1:]
    assert not hasattr(command, "commands"), f"no command {words[0]}"
    spec = command.make_context("ratkern", words).params.get("kernel")
    if spec and ".att" not in spec:
        rk.parse_kernel(spec)


@pytest.fixture(scope="module")
def program():
    return typer.main.get_command(build())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse(page, program):
    for words in commands_of(page):
        parse(program, words)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("ratkern fst shrink a.att", "no command shrink"),
        ("$ ratkern info a.model \\\n  --yaml", "--yaml"),
        ("cat a.fa | ratkern train - > log", "model"),
        ("ratkern gram a.fa --output a.npy --kernel 'NGramme(3)'", "NGramme"),
    ],
)
def test_a_wrong_command_is_caught(line, complaint, program, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```sh\n{line}\n```\n")
    (words,) = commands_of(page)
    with pytest.raises(Exception, match=complaint):
        parse(program, words)


def test_examples_that_need_other_programs_compile():
    for page in PAGES:
        for text in blocks_of(page, "py"):
            compile(text, str(page), "exec")


@pytest.mark.parametrize("page", [*filter(examples_of, PAGES)], ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    exec(compile("\n".join(examples_of(page)), str(page), "exec"), {"__name__": "example"})


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in MANUAL if f"(docs/{page.name}" not in readme] == []
