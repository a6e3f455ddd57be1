"""Every public name and flag has its entry in the reference, and the entry says enough."""

import builtins
import doctest
import inspect
import re
import runpy
import shlex
import symtable
from pathlib import Path

import pytest

import ratkern as rk

ROOT = Path(__file__).parents[2]
REFERENCE = runpy.run_path(ROOT / "docs/reference_pages.py")
NAMES = dict(REFERENCE["public_names"]())
RESULTS = dict(REFERENCE["results"]())
COMMANDS = {words: each for words, each in REFERENCE["commands"]() if not hasattr(each, "commands")}
PAGES = REFERENCE["pages"]()


def command_has_entry(line):
    """For a line such as `$ ratkern fst draw --output`, or `$ ratkern train argument 0`."""
    words, flag = re.fullmatch(r"\$ ratkern(.*?)(?: argument \d+| (-\S+))?", line).groups()
    page = PAGES.get("-".join(["command", *words.split()]))
    return page is not None and (flag is None or flag in re.findall(r"-[-\w]+", page))


def name_has_entry(line):
    """For a line such as `ratkern.read(0: path)`, or `ratkern.Kernel.diag` on its class's page."""
    name = line.partition("(")[0]
    owner, _, member = name.rpartition(".")
    if name in NAMES:
        return f":doc:`{member} <" in PAGES[owner] + PAGES["kernels"]
    return inspect.isclass(NAMES.get(owner)) or owner in RESULTS


def has_entry(line):
    return command_has_entry(line) if line.startswith("$") else name_has_entry(line)


def test_every_recorded_name_and_flag_has_an_entry():
    recorded = (ROOT / "tests/interface.txt").read_text("utf-8").splitlines()
    assert [line for line in recorded if not has_entry(line)] == []


@pytest.mark.parametrize(
    "line",
    [
        "$ ratkern absent",
        "$ ratkern train --mod",
        "$ ratkern demo --model",
        "ratkern.absent",
        "ratkern.genome.absent(0: model)",
        "Absent.field",
    ],
)
def test_what_the_reference_lacks_is_noticed(line):
    assert not has_entry(line)


@pytest.mark.parametrize("name", NAMES)
def test_a_docstring_gives_parameters_result_and_example(name):
    value = NAMES[name]
    doc = pytest.importorskip("numpydoc.docscrape").NumpyDocString(inspect.getdoc(value))
    assert any(">>>" in line for line in doc["Examples"])
    if inspect.isclass(value) and issubclass(value, Exception):
        return
    signature = inspect.signature(value)
    described = {word.strip("*\\ ") for each in doc["Parameters"] for word in each.name.split(",")}
    assert described == set(signature.parameters)
    if inspect.isfunction(value) and signature.return_annotation is not None:
        assert doc["Returns"] or doc["Yields"]
    if REFERENCE["is_kernel"](value) and value is not rk.Kernel:
        notes = " ".join(doc["Notes"])
        assert "Cost:" in notes
        assert "Good for:" in notes
        assert doc["References"]


@pytest.mark.parametrize("name", NAMES)
def test_an_example_imports_all_that_it_uses(name):
    """As a doctest it has its module's names, which a user who copies it has not."""
    examples = doctest.DocTestParser().get_examples(inspect.getdoc(NAMES[name]))
    symbols = symtable.symtable("".join(each.source for each in examples), name, "exec")
    unbound = {each.get_name() for each in symbols.get_symbols() if not each.is_local()}
    assert unbound - set(dir(builtins)) == set()


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_a_command_has_help_for_each_flag_and_examples_that_parse(words):
    command = COMMANDS[words]
    assert [each.name for each in command.params if not each.help] == []
    assert command.examples
    for example in command.examples:
        program, *given = shlex.split(example)
        assert (program, *given[: len(words)]) == ("ratkern", *words)
        command.make_context("ratkern", given[len(words) :])
