"""Several devices and workers, each in processes of their own, against one device."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import tensorflow as tf
import tiny

import mltagger
from mltagger.training.devices import limit_gpu_memory
from mltagger.training.settings import GpuSettings

# 17 sentences in batches of 8 leave one replica with nothing of the last batch.
SETTINGS = tiny.NETWORK | {"max_batch_size": 8, "epochs": 2, "opt_strategy": "adadelta", "clip": 1}
SETTINGS |= {"dropout_input": 1, "dropout_word_lstm": 1, "singletons_prob": 0}
SETTINGS |= {"model_selector": "dev_cost_sum:low", "lmcost_joint_lstm_gamma": 0.1}
TWO_CPUS = """
import tensorflow as tf
cpu, = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
"""
DIES_IN_EPOCH_1 = """
import os
from mltagger.methods.lstm.learner import NetworkLearner
step = NetworkLearner.step
NetworkLearner.step = lambda self, *a: os._exit(9) if self.steps == 4 else step(self, *a)
"""


@pytest.fixture(scope="module")
def single(tmp_path_factory):
    """The flags of a run, and the weights that it gives on one device."""
    folder = tmp_path_factory.mktemp("single")
    given = SETTINGS | {"path_train": tiny.write(folder / "train.tsv", tiny.sentences(17))}
    given["path_dev"] = tiny.write(folder / "dev.tsv", tiny.sentences(6, seed=1))
    tagger = mltagger.train(output_dir=folder / "run", **given)
    assert tagger.run_results["best_epoch"] == 1
    return [f"--{key}={value}" for key, value in given.items()], tagger.model.network.arrays()


def train(preludes, flags):
    """Runs a worker for each prelude. Returns their exit statuses and messages."""
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in preludes]
        cluster = {"worker": [f"127.0.0.1:{s.getsockname()[1]}" for s in sockets]}
    with ExitStack() as stack:
        processes = []
        for index, prelude in enumerate(preludes):
            config = {"cluster": cluster, "task": {"type": "worker", "index": index}}
            code = f"{prelude}\nfrom mltagger.cli.main import main; main()"
            process = subprocess.Popen(
                [sys.executable, "-c", code, "train", *flags, "--output_dir=run"],
                env=os.environ | {"TF_CONFIG": json.dumps(config)},
                stdout=subprocess.DEVNULL,
                stderr=stack.enter_context(Path(f"{index}.log").open("w")),
            )
            stack.callback(process.kill)
            processes.append(process)
        statuses = [process.wait(timeout=240) for process in processes]
    return statuses, [Path(f"{index}.log").read_text() for index in range(len(preludes))]


def assert_same_weights(expected):
    for name, weight in np.load("run/model/weights.npz").items():
        np.testing.assert_allclose(weight, expected[name], atol=1e-4, err_msg=name)


def test_two_devices_give_the_weights_of_one(single):
    statuses, messages = train([TWO_CPUS], single[0])
    assert statuses == [0], messages
    assert "on 2 devices" in messages[0]
    assert_same_weights(single[1])


def test_two_workers_end_when_one_is_lost_and_resume_to_the_weights_of_one_device(single):
    flags = [*single[0], "--worker_timeout=20"]
    statuses, messages = train(["", DIES_IN_EPOCH_1], flags)
    assert statuses == [1, 9], messages
    assert "--resume" in messages[0]
    assert "Traceback" not in messages[0]

    statuses, messages = train(["", ""], [*flags, "--resume"])
    assert statuses == [0, 0], messages
    assert all("on 2 devices" in text and "at epoch 1" in text for text in messages)
    assert_same_weights(single[1])


def test_the_memory_settings_reach_tensorflow_where_there_is_a_gpu(monkeypatch):
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: [kind])
    with mock.patch.object(tf.compat.v1, "Session", wraps=tf.compat.v1.Session) as session:
        limit_gpu_memory(
            GpuSettings.of(tf_allow_growth=False, tf_per_process_gpu_memory_fraction=0.25)
        )
    options = session.call_args.kwargs["config"].gpu_options
    assert (options.allow_growth, options.per_process_gpu_memory_fraction) == (False, 0.25)
