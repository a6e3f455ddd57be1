"""What keeps the source easy to find one's way in. `lint-imports` holds the order of the rooms."""

import ast
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src/ratkern"
# A named tuple's own methods, and Numba's only ways to choose a cache and to return a struct.
FOREIGN = {"_getvalue", "_replace", "_asdict", "_fields", "_make", "_cache"}


def is_private(name):
    return name.startswith("_") and not name.startswith("__")


def borrowed_private_names(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name)}
    own |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    used = {node.attr for node in attributes if ast.unparse(node.value) not in ("self", "super()")}
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    imported = {alias.name for node in imports for alias in node.names}
    return sorted(filter(is_private, (used - own - FOREIGN) | imported))


def test_no_module_uses_the_private_names_of_another():
    found = {str(path): borrowed_private_names(path) for path in SOURCE.rglob("*.py")}
    assert {name: names for name, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "room", sorted(SOURCE.rglob("__init__.py")), ids=lambda path: path.parent.name
)
def test_no_room_is_crowded(room):
    assert len([*room.parent.glob("[!_]*.py")]) <= 16
