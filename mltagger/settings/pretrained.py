from dataclasses import dataclass

from mltagger.settings.declare import setting


@dataclass(frozen=True)
class PretrainedSettings:
    """The `pretrained` method"""

    encoder: str = setting("FacebookAI/roberta-base", "A Hugging Face model, or a local folder.")
    per_label: bool = setting(False, "Give each word the positive label that it supports.")
