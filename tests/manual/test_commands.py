"""Each page's commands run, in order, on made-up files."""

import io
import shutil
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import pytest

from manual import made_up
from manual.pages import PAGES, commands_of

# These pages have tests of their own, which also check what the commands give.
ELSEWHERE = {"genomics.md", "language-tutorial.md"}
# Pages that start from a trained model.
TRAINED = {
    "evaluating.md": "train train.csv --model intents.model",
    "live.md": "train calls --labels labels.tsv --model calls.model",
    "lsgkm.md": "train peaks.fa --negatives background.fa --model peaks.model",
}
# What a command needs beyond the test extra, by the ending of one of its words.
INSTALLED = {
    ".svg": shutil.which("dot"),
    ".fst": find_spec("pywrapfst"),
    ".hmm": find_spec("pyhmmer"),
    "--scheduler": find_spec("distributed"),
}


def on_a_local_cluster(words, stack):
    import distributed

    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    local |= {"scheduler_kwargs": {"dashboard": False}, "protocol": "tcp://"}
    cluster = stack.enter_context(distributed.LocalCluster(n_workers=1, processes=False, **local))
    words[words.index("--scheduler") + 1] = cluster.scheduler_address
    shutil.rmtree(words[words.index("--output") + 1])  # An earlier example's, of another kernel.


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.name not in ELSEWHERE and any(commands_of(page))],
    ids=lambda page: page.name,
)
def test_the_commands_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"my card please\n")))
    made_up.write_all()
    commands = list(commands_of(page))
    if page.name in TRAINED:
        commands.insert(0, TRAINED[page.name].split())
    absent = tuple(ending for ending, found in INSTALLED.items() if not found)
    for words in commands:
        # The demo has its own test.
        if words == ["demo"] or any(word.endswith(absent) for word in words):
            continue
        with ExitStack() as stack:
            if "profiles.hmm" in words:
                made_up.profiles()
            if "--scheduler" in words:
                on_a_local_cluster(words, stack)
            done = cli(*words)
        assert done.code == 0, (words, done.err)
        for flag in {"--model", "--output", "--report", "--dfa"}.intersection(words):
            assert Path(words[words.index(flag) + 1]).exists(), words
