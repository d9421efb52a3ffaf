"""Where training runs: one device, the GPUs of one machine, or several machines."""

import functools
from contextlib import suppress

import tensorflow as tf

from mltagger.settings import Settings
from mltagger.training.cluster import workers

_MEGABYTE = 2**20


def limit_gpu_memory(settings: Settings) -> None:
    """Applies the two `tf_*` settings, unless TensorFlow has started on its devices already."""
    with suppress(RuntimeError):
        for gpu in tf.config.list_physical_devices("GPU"):
            if settings.tf_per_process_gpu_memory_fraction == 1:
                tf.config.experimental.set_memory_growth(gpu, settings.tf_allow_growth)


def strategy_for(settings: Settings) -> tf.distribute.Strategy:
    if workers()[1] > 1:
        return _cluster(settings.worker_timeout)
    devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    return (
        tf.distribute.MirroredStrategy(devices)
        if len(devices) > 1
        else tf.distribute.get_strategy()
    )


@functools.cache  # A process can join its cluster once.
def _cluster(timeout: float) -> tf.distribute.Strategy:
    options = tf.distribute.experimental.CommunicationOptions(timeout_seconds=timeout)
    return tf.distribute.MultiWorkerMirroredStrategy(communication_options=options)
