"""What a release offered keeps working: its names, arguments and flags, and what users stored.

Run this file as a script to record additions to the interface. Never remove a line of
interface.txt, and never rewrite a file in stored/: add new ones beside them.
"""

import inspect
import pickle
import shutil
import typing
from pathlib import Path

import numpy as np
import pytest
import typer
from sklearn.base import clone
from stored_examples import STORED, recorded_for

import ratkern as rk
from ratkern.cli.app import build

INTERFACE = Path(__file__).with_name("interface.txt")


def _arguments(name, function):
    yield name
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name not in ("self", "cls"):
            place = "keyword" if each.kind is each.KEYWORD_ONLY else position
            is_plain = isinstance(each.default, str | int | float | tuple | None)
            yield f"{name}({place}: {each.name}{f' = {each.default!r}' if is_plain else ''})"


def _is_capability(kind, member):
    """A method that a kernel has from a base class which users cannot import."""
    bases = [base for base in kind.__mro__ if member in vars(base)]
    is_parameter = member in getattr(kind, "__dataclass_fields__", ())
    is_offered = is_parameter or member in ("is_symmetric", "is_definite")
    is_kernels = issubclass(kind, rk.Kernel) and bases and not is_offered
    return is_kernels and bases[-1].__name__ not in rk.__all__


def _members(name, kind):
    yield from [name] if issubclass(kind, Exception) else _arguments(name, kind)
    for base in kind.__mro__:
        if base.__module__.startswith("ratkern"):
            for member in [*vars(base), *inspect.get_annotations(base)]:
                # scikit-learn generates the set_*_request methods.
                is_hidden = member.startswith("_") or member.endswith("_request")
                if not is_hidden and not _is_capability(kind, member):
                    value = getattr(kind, member, None)
                    title = f"{name}.{member}"
                    yield from _arguments(title, value) if inspect.isroutine(value) else [title]


def _flags(name, command):
    yield name
    for position, parameter in enumerate(command.params):
        if parameter.param_type_name == "argument":
            yield f"{name} argument {position}"
        else:
            yield from (f"{name} {flag}" for flag in parameter.opts + parameter.secondary_opts)
    for word, inner in getattr(command, "commands", {}).items():
        yield from _flags(f"{name} {word}", inner)


def _returned(function):
    """Our own classes that users meet only as results."""
    hint = inspect.signature(function).return_annotation
    for kind in hint, *typing.get_args(hint):
        is_ours = inspect.isclass(kind) and kind.__module__.startswith("ratkern")
        if is_ours and kind.__name__ not in rk.__all__:
            yield from (line for line in _members(kind.__name__, kind) if "." in line.split("(")[0])


def interface():
    lines = set(_flags("$ ratkern", typer.main.get_command(build())))
    for module in rk, rk.automata, rk.genome, rk.languages, rk.report:
        for name in module.__all__:
            value, title = getattr(module, name), f"{module.__name__}.{name}"
            if not inspect.ismodule(value):
                lines.update((_members if inspect.isclass(value) else _arguments)(title, value))
            if inspect.isfunction(value):
                lines.update(_returned(value))
    return lines


def test_the_interface_is_the_recorded_one():
    recorded, offered = set(INTERFACE.read_text("utf-8").splitlines()), interface()
    assert sorted(recorded - offered) == [], "a release offered these, so they must stay"
    assert sorted(offered - recorded) == [], "make these private, or record them for good"


@pytest.mark.parametrize("path", sorted(STORED.glob("*.model")), ids=lambda path: path.stem)
def test_a_stored_model_predicts_as_it_did(path):
    (items, expected), model = recorded_for(path), rk.load(path)
    assert expected
    for method, values in expected.items():
        found = getattr(model, method)(items)
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, values, rtol=1e-7, atol=1e-9)
        else:
            assert found.tolist() == values


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("path", sorted(STORED.glob("*.pickle")), ids=lambda path: path.stem)
def test_pickled_estimators_predict_as_they_did(path):
    stored = pickle.loads(path.read_bytes())
    for estimator, method, values in stored["estimators"]:
        found = getattr(estimator, method)(stored["items"])
        np.testing.assert_allclose(found, values, rtol=1e-7, atol=1e-9, err_msg=repr(estimator))
        assert clone(estimator).get_params(False).keys() == estimator.get_params(False).keys()
    assert stored["tuning"].leaderboard[0].kernel == stored["tuning"].model.kernel
    assert stored["evaluation"]["n"] == 16


def test_a_stored_matrix_still_serves(tmp_path):
    path = shutil.copytree(STORED / "matrix.zarr", tmp_path / "matrix.zarr")
    before = {file: file.stat().st_mtime_ns for file in path.rglob("*")}
    matrix = rk.stored_gram(path, rk.NGram(n=2), ["abab", "baba", "bb"])
    assert np.asarray(matrix).tolist() == [[5, 4, 0], [4, 5, 0], [0, 0, 1]]
    assert {file: file.stat().st_mtime_ns for file in path.rglob("*")} == before


def test_every_kind_of_model_is_stored():
    from ratkern.formats.models.archive import _MODULE_OF_KIND

    kinds = {type(rk.load(path)).__name__ for path in STORED.glob("*.model")}
    assert kinds == set(_MODULE_OF_KIND)


if __name__ == "__main__":
    earlier = INTERFACE.read_text("utf-8").splitlines() if INTERFACE.exists() else []
    INTERFACE.write_text("\n".join(sorted({*earlier, *interface()})) + "\n", "utf-8")
