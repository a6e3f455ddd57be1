import inspect

import typer

import ratkern as rk
from ratkern.cli.data_options import with_data_options


def build(seen):
    app = typer.Typer(add_completion=False)

    @app.command()
    @with_data_options
    def run(data: str, reading: dict, count: int = 1):
        seen.append((data, reading, count))

    return app


def test_only_the_given_flags_reach_the_command():
    seen = []
    build(seen)(["a", "--count", "2"], standalone_mode=False)
    build(seen)(["b", "--no-header", "--word-penalty", "0", "--skip-bad"], standalone_mode=False)
    assert seen == [("a", {}, 2), ("b", {"header": False, "word_penalty": 0, "skip_bad": True}, 1)]


def test_every_argument_of_read_has_a_flag():
    flags = {parameter.name for parameter in typer.main.get_command(build([])).params}
    assert flags - {"data", "count"} == set(inspect.signature(rk.read).parameters) - {
        "path",
        "like",
    }
