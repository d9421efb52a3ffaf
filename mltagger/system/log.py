"""The library's only voice. It logs, and the command line decides what is shown where."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

type Advance = Callable[[float], None]
type Bar = Callable[[str, float | None], AbstractContextManager[Advance]]

# Messages for people.
log = logging.getLogger("mltagger")
# The original's `key: value` lines, for scripts.
results_log = logging.getLogger("mltagger.results")


def notify(message: str) -> None:
    """For what is no warning, yet must be seen even by a program that has not set up logging."""
    log.warning(message, extra={"is_notice": True})


def log_results(results: Mapping[str, object]) -> None:
    if results:
        results_log.info("\n".join(f"{key}: {value}" for key, value in results.items()))


@contextmanager
def _no_bar(description: str, total: float | None) -> Iterator[Advance]:
    yield lambda amount: None


progress_bar: ContextVar[Bar] = ContextVar("progress_bar", default=_no_bar)


def progress(description: str, total: float | None) -> AbstractContextManager[Advance]:
    """Yields the function that advances a bar, where the program has chosen to show one."""
    return progress_bar.get()(description, total)
