"""Process-wide choices, which the command line makes and an import never does."""

import os


def tune_process() -> None:
    """Call before TensorFlow is imported. What the user has set in the environment stays."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
