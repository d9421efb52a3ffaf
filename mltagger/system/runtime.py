"""Threads and start-up noise. The command line tunes the process; an import never does."""

import ctypes
import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from mltagger.core.errors import UserError

_STANDARD_ERROR = 2
_KERAS = "keras.src.optimizers"
_tuned = False
_forked_with_tensorflow = False


def _note_fork() -> None:
    global _forked_with_tensorflow
    _forked_with_tensorflow = "tensorflow" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


class ForkError(UserError):
    pass


def refuse_forked_tensorflow() -> None:
    """TensorFlow's threads do not survive a fork, so a child would wait for them for ever."""
    if _forked_with_tensorflow:
        raise ForkError(
            "TensorFlow cannot run in a forked process. Start the workers afresh, with "
            'multiprocessing.get_context("spawn") or "forkserver".'
        )


def tune_process() -> None:
    """Call before TensorFlow is imported. What the user has set in the environment stays."""
    global _tuned
    _tuned = True
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    share_cores()


def share_cores() -> None:
    """An LSTM's products are small, so its two directions gain more from running side by side."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(max(1, (cores or 1) // 2)))


def release_freed_memory() -> None:
    """glibc keeps what threads have freed, which after an encoder's batches is a gigabyte."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def side_by_side[Part, Result](
    run: Callable[[Part], Result], parts: Sequence[Part]
) -> Iterator[Result]:
    """Runs two batches at once: each has half the cores, and fills the other's serial stretches."""
    from concurrent.futures import ThreadPoolExecutor

    if len(parts) < 2:
        yield from map(run, parts)
        return
    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(run, parts)


@contextmanager
def starting_tensorflow(keras: bool = True) -> Iterator[None]:
    """Wraps what may import TensorFlow, and hides what it prints before it reads its log level.

    Args:
        keras: Whether what it wraps imports Keras too.
    """
    first = "tensorflow" not in sys.modules
    if first:
        # oneDNN keeps a kernel for each shape, and the steps of an LSTM have hundreds of shapes.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    with ExitStack() as stack:
        if first and _tuned:
            stack.enter_context(uncollected())
            stack.callback(gc.freeze)  # What imports make lives as long as the process.
            if not keras:  # TensorFlow imports it if it can, which takes a third of its time.
                sys.modules[_KERAS] = None  # type: ignore[assignment]
                stack.callback(sys.modules.pop, _KERAS)
            if os.environ.get("TF_CPP_MIN_LOG_LEVEL") == "3":
                stack.enter_context(_silenced())
        yield


@contextmanager
def uncollected() -> Iterator[None]:
    """For work that keeps all it makes, which the collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _silenced() -> Iterator[None]:
    sys.stderr.flush()
    kept, nowhere = os.dup(_STANDARD_ERROR), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, _STANDARD_ERROR)
    try:
        yield
    finally:
        os.dup2(kept, _STANDARD_ERROR)
        os.close(kept)
        os.close(nowhere)
