"""Where training runs: one device, the GPUs of one machine, or several machines."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager

import tensorflow as tf

from mltagger.core.errors import UserError
from mltagger.system.log import log
from mltagger.training.cluster import workers
from mltagger.training.settings import GpuSettings

_LOST = (
    tf.errors.AbortedError,
    tf.errors.CancelledError,
    tf.errors.DeadlineExceededError,
    tf.errors.UnavailableError,
)


def limit_gpu_memory(settings: GpuSettings) -> None:
    """Applies the two `tf_*` settings, unless TensorFlow has started on its devices already."""
    if tf.config.list_physical_devices("GPU"):
        _start_gpus(settings.tf_allow_growth, settings.tf_per_process_gpu_memory_fraction)


@functools.cache
def _start_gpus(allow_growth: bool, fraction: float) -> None:
    # TensorFlow 2 takes a limit only in megabytes, and does not tell a GPU's size. A process has
    # one allocator for each GPU, though, which keeps the options of whatever asks for it first.
    options = tf.compat.v1.GPUOptions(
        allow_growth=allow_growth, per_process_gpu_memory_fraction=fraction if fraction < 1 else 0
    )
    tf.compat.v1.Session(
        graph=tf.Graph(), config=tf.compat.v1.ConfigProto(gpu_options=options)
    ).close()


def strategy_for(worker_timeout: float) -> tf.distribute.Strategy:
    if workers()[1] > 1:
        strategy = _cluster(worker_timeout)
    else:
        devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
        if len(devices) == 1:
            return tf.distribute.get_strategy()
        strategy = tf.distribute.MirroredStrategy(devices)
    log.info(f"Training on {strategy.num_replicas_in_sync} devices.")
    return strategy


@contextmanager
def reporting_lost_workers() -> Iterator[None]:
    try:
        yield
    except _LOST as error:
        if workers()[1] == 1:
            raise
        raise UserError(
            f"Another worker has stopped, or is past worker_timeout ({type(error).__name__}). "
            "To go on from the last finished epoch, start all the workers again with --resume."
        ) from None


@functools.cache  # A process can join its cluster once.
def _cluster(timeout: float) -> tf.distribute.Strategy:
    options = tf.distribute.experimental.CommunicationOptions(timeout_seconds=timeout)
    return tf.distribute.MultiWorkerMirroredStrategy(communication_options=options)
