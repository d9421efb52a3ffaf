from dataclasses import dataclass

from mltagger.core.settings import Settings, setting


@dataclass(frozen=True)
class EpochSettings(Settings):
    """Epochs"""

    epochs: int | None = setting(
        None, "The most passes over the data; blank lets the method choose by its size.", least=1
    )


@dataclass(frozen=True)
class StoppingSettings(EpochSettings):
    """Stopping"""

    model_selector: str = setting(
        "auto", "What picks the best epoch: `auto`, or a `dev_` result key and `:high` or `:low`."
    )
    stop_if_no_improvement_for_epochs: int = setting(
        3, "Stop this many epochs past the best; 0 or less is never."
    )
    learningrate_decay: float = setting(
        0.9, "Multiplies the rate after each epoch more than 3 past the best.", above=0, most=1
    )


@dataclass(frozen=True)
class GpuSettings(Settings):
    """GPUs"""

    tf_allow_growth: bool = setting(True, "Take GPU memory as needed, not all at once.")
    tf_per_process_gpu_memory_fraction: float = setting(
        1.0, "The share of each GPU's memory to use.", above=0, most=1
    )
