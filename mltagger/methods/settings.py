from dataclasses import dataclass

from mltagger.core.settings import Settings, setting


@dataclass(frozen=True)
class ModelSettings(Settings):
    """Every method"""

    method: str = setting("pretrained", "How words get their labels.")
    random_seed: int = setting(100, "Seeds every random draw.", least=0, most=2**31 - 1)
    threshold: float = setting(
        0.5, "A token that scores this much or more is flagged.", least=0, most=1
    )
