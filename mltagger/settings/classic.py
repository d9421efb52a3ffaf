from dataclasses import dataclass

from mltagger.settings.declare import setting


@dataclass(frozen=True)
class ClassicSettings:
    """The `hmm`, `logistic` and `crf` methods"""

    lexicons: str | None = setting(None, "Word lists for `crf` and `logistic`, joined by commas.")
