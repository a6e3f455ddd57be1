import gc
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ratkern._base.jit import Announcer
from ratkern.cli.app import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Otherwise whichever test compiles first would see one more line of output.
Announcer.has_spoken = True
# Compiling makes millions of objects that last, and the collector would keep looking them over.
gc.set_threshold(100_000)


def pytest_configure():
    # Workers inherit this. They fill the cores, where BLAS's waiting threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def shared():
    """The folder of reference values and public data, which is not part of the project."""
    folder = Path(os.environ.get("RATKERN_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("the reference data is absent; set RATKERN_SHARED to its folder")
    return folder


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code or 0, *capsys.readouterr())

    return run
