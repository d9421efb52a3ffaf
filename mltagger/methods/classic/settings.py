from dataclasses import dataclass

from mltagger.core.settings import setting


@dataclass(frozen=True)
class ClassicSettings:
    """The `logistic` and `crf` methods"""

    lexicons: str | None = setting(None, "Word lists for `crf` and `logistic`, joined by commas.")
    adagrad_rate: float = setting(
        0.2, "The step size of `crf` and `logistic`, in place of `learningrate`.", above=0
    )
    dropout_features: float = setting(
        0.7, "The chance of *keeping* each feature of a token; 1 is no dropout.", above=0, most=1
    )
