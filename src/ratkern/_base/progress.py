"""How the library tells a listener, such as the command line, what it is doing."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
BarFactory = Callable[[str, float], AbstractContextManager[Advance]]

logger = logging.getLogger("ratkern")


@contextmanager
def no_bar(description: str, total: float) -> Iterator[Advance]:
    yield lambda amount: None


bar_factory: ContextVar[BarFactory] = ContextVar("bar_factory", default=no_bar)


def progress(description: str, total: float) -> AbstractContextManager[Advance]:
    """Wrap long work; call the yielded function with each amount that gets done."""
    return bar_factory.get()(description, total)


def note(message: str) -> None:
    """Say what was inferred or chosen. The command line shows it on standard error."""
    logger.info("%s", message)
