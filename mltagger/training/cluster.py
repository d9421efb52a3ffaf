"""This process's place among several workers, read from TF_CONFIG without TensorFlow."""

import json
import os

from mltagger.core.errors import UserError


def workers() -> tuple[int, int]:
    """This worker's index, the chief's being 0, and the number of workers."""
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
        cluster = config.get("cluster", {})
        tasks = [(job, i) for job in ("chief", "worker") for i in range(len(cluster.get(job, ())))]
        if len(tasks) < 2:
            return 0, 1
        return tasks.index((config["task"]["type"], int(config["task"]["index"]))), len(tasks)
    except AttributeError, KeyError, TypeError, ValueError:
        raise UserError(
            'TF_CONFIG must look like {"cluster": {"worker": ["host1:port", "host2:port"]}, '
            '"task": {"type": "worker", "index": 0}}, with a task that is in the cluster.'
        ) from None


def is_chief() -> bool:
    return workers()[0] == 0
