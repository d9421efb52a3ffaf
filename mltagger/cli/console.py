"""Results go to standard output; messages and progress bars go to standard error."""

import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TextIO

from mltagger.core.errors import printable
from mltagger.system.files import strict_json
from mltagger.system.log import Advance, log, progress_bar, results_log


def print_results(results: Mapping[str, object], as_json: bool = False) -> None:
    lines = [strict_json(results)] if as_json else [f"{key}: {v}" for key, v in results.items()]
    print(printable("\n".join(lines)), flush=True)


def say(message: str, stream: TextIO | None = None) -> None:
    """The work goes on when nobody is left to read about it."""
    stream = stream or sys.stderr
    try:
        print(printable(message), file=stream, flush=True)
    except BrokenPipeError:
        discard(stream)


def discard(stream: TextIO) -> None:
    """Python would complain of a closed pipe at each write, and once more on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Console(logging.Handler):
    def __init__(self, verbose: bool, quiet: bool) -> None:
        super().__init__()
        self.verbose, self.quiet = verbose, quiet

    def emit(self, record: logging.LogRecord) -> None:
        if record.name == results_log.name:
            if sys.stdout and (self.verbose or not sys.stdout.isatty()):
                say(record.getMessage(), sys.stdout)
        elif not self.quiet:
            warns = record.levelno >= logging.WARNING and not hasattr(record, "is_notice")
            say("Warning: " * warns + record.getMessage())


@contextmanager
def showing_log(verbose: bool, quiet: bool) -> Iterator[None]:
    handler, level, propagate = _Console(verbose, quiet), log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        with progress_bar.set(_bar if sys.stderr.isatty() and not quiet else progress_bar.get()):
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TextColumn

    columns = *Progress.get_default_columns(), TextColumn("left" if total else "")
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(description)), total=total)
        yield lambda amount: bar.advance(task, amount)
