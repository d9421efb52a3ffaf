from dataclasses import dataclass

from mltagger.methods.settings import ModelSettings
from mltagger.training.settings import EpochSettings, GpuSettings


@dataclass(frozen=True)
class StudentSettings(GpuSettings, EpochSettings, ModelSettings):
    """What `distil` trains"""
