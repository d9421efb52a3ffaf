from dataclasses import dataclass

from mltagger.core.settings import setting
from mltagger.methods.settings import ModelSettings
from mltagger.training.settings import StoppingSettings


@dataclass(frozen=True)
class LinearSettings(StoppingSettings, ModelSettings):
    """The `logistic` and `crf` methods"""

    lexicons: str | None = setting(
        None, "Word lists, joined by commas. The model keeps a copy.", local=True, fixed=True
    )
    adagrad_rate: float = setting(0.2, "AdaGrad's step size.", above=0)
    dropout_features: float = setting(
        0.7, "The chance of *keeping* each feature of a token; 1 is no dropout.", above=0, most=1
    )
