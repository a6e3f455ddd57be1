"""The manual's pages, and the examples in them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]


def blocks_of(page, *languages):
    blocks = re.findall(r"^```(.*?)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [text for language, text in blocks if language in languages]


def examples_of(page):
    return blocks_of(page, "python")


def commands_of(page):
    """The arguments of each call of ratkern, up to a pipe, a redirection or a comment."""
    script = "".join(blocks_of(page, "sh", "console", "")).replace("\\\n", " ")
    for line in re.findall(r"(?:^|\$ +|\| |-m )ratkern (.*)", script, re.MULTILINE):
        words = shlex.split(line, comments=True)
        yield words[: min(map([*words, "|", ">", "&&"].index, ["|", ">", "&&"]))]
