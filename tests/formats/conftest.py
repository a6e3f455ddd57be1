"""Shared by the tests of the data readers."""

import pytest

import ratkern as rk


@pytest.fixture
def read(tmp_path):
    """Read `text` as a file. An option that holds a line end is a file's text too."""

    def save(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    def run(text, name="data", **options):
        files = {
            key: save(key, value)
            for key, value in options.items()
            if isinstance(value, str) and "\n" in value
        }
        return rk.read(save(name, text), **options | files)

    return run
