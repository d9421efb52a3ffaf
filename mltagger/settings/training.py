from dataclasses import dataclass

from mltagger.methods import METHODS
from mltagger.core.settings import setting


@dataclass(frozen=True)
class RunSettings:
    """The run"""

    method: str = setting("attention", "How words get their labels.", choices=tuple(METHODS))
    output_dir: str | None = setting(None, "The run's folder; blank is the next in `runs/NAME`.")
    save: str | None = setting(None, "A second place for the best model.")
    load: str | None = setting(None, "A model to start from or, with no training data, to test.")
    random_seed: int = setting(100, "Seeds every random draw.", least=0, most=2**31 - 1)
    threshold: float = setting(
        0.5, "A token that scores this much or more is flagged.", least=0, most=1
    )
    backprop_deviations: float = setting(
        1.5, "Standard deviations above the mean at which `backprop` flags a word.", least=0
    )


@dataclass(frozen=True)
class TrainingSettings:
    """Training"""

    model_selector: str = setting(
        "auto", "What picks the best epoch: `auto`, or a `dev_` result key and `:high` or `:low`."
    )
    epochs: int | None = setting(
        None, "The most passes over the data; blank lets the method choose by its size.", least=1
    )
    stop_if_no_improvement_for_epochs: int = setting(
        3, "Stop this many epochs past the best; 0 or less is never."
    )
    opt_strategy: str = setting(
        "lazy_adam",
        "The optimiser. `lazy_adam` is Adam that moves only the embeddings that a batch uses.",
        choices=("adadelta", "adam", "lazy_adam", "sgd"),
    )
    learningrate: float = setting(0.002, "The optimiser's step size.", above=0)
    learningrate_decay: float = setting(
        0.9, "Multiplies the rate after each epoch more than 3 past the best.", above=0, most=1
    )
    clip: float = setting(0.0, "The greatest global gradient norm; 0 is off.", least=0)
    max_batch_size: int = setting(
        32, "Sentences in a batch, over all devices. If negative, sentences times the longest."
    )
    batch_equal_size: bool = setting(False, "Each batch holds sentences of one length.")
    initializer: str = setting(
        "glorot",
        "Glorot uniform, Glorot normal, or normal with σ = 0.1.",
        choices=("glorot", "xavier", "normal"),
    )
    dropout_input: float = setting(
        0.5, "The chance of *keeping* each feature of a word; 1 is no dropout.", above=0, most=1
    )
    dropout_word_lstm: float = setting(
        0.5, "The chance of *keeping* each word LSTM output; 1 is no dropout.", above=0, most=1
    )


@dataclass(frozen=True)
class MachineSettings:
    """The machine"""

    tf_allow_growth: bool = setting(True, "Take GPU memory as needed, not all at once.")
    tf_per_process_gpu_memory_fraction: float = setting(
        1.0, "The share of each GPU's memory to use.", above=0, most=1
    )
    worker_timeout: float = setting(
        600.0, "Seconds to wait for another worker before ending the run.", above=0
    )
    garbage_collection: bool = setting(False, "Force a collection between batches.")
