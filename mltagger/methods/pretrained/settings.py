from dataclasses import dataclass

from mltagger.core.settings import setting
from mltagger.methods.settings import ModelSettings
from mltagger.training.settings import EpochSettings, GpuSettings


@dataclass(frozen=True)
class PretrainedSettings(GpuSettings, EpochSettings, ModelSettings):
    """The `pretrained` method"""

    encoder: str | None = setting(
        None, "A Hugging Face model, or a local folder; blank lets the texts and labels choose."
    )
    encoder_layers: int | None = setting(
        None,
        "Run only so many of its layers; blank lets held-out texts choose.",
        least=1,
        fixed=True,
    )
    encoder_bfloat16: bool = setting(
        True, "Multiply in lower precision, on a CPU that is faster so."
    )
    feature_cache: str | None = setting(
        None, "A folder that keeps encoded texts between runs; blank keeps none.", local=True
    )
    head_epochs: int | None = setting(
        None, "Passes over which the rate falls to 0; blank is 4, or more for small data.", least=1
    )
    head_rate: float = setting(0.003, "The highest step size, in place of `learningrate`.", above=0)
    spread_forward: float = setting(
        0.3, "The share of a word's score that the next word gets.", least=0, most=1
    )
    spread_back: float = setting(
        0.1, "The share of a word's score that the word before gets.", least=0, most=1
    )
