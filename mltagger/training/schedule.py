import math
from dataclasses import dataclass
from typing import Self

from mltagger.training.settings import StoppingSettings

_WARM_UP_SHARE = 1 / 12
_LEAST_EPOCHS, _MOST_EPOCHS = 4, 30


@dataclass(frozen=True)
class Schedule:
    """A rate that rises briefly and then falls to 0, so that the last epoch is the one to keep."""

    epochs: int
    batches: int

    @classmethod
    def reaching(cls, steps: int, batches: int, epochs: int | None) -> Self:
        """Unless `epochs` are given, small data gets more of them, to take about so many steps."""
        enough = min(max(math.ceil(steps / batches), _LEAST_EPOCHS), _MOST_EPOCHS)
        return cls(epochs or enough, batches)

    @property
    def steps(self) -> int:
        return self.epochs * self.batches

    def share(self, step: int) -> float:
        """Of the highest rate, at a step that counts from 1."""
        return max(0, min(step / (_WARM_UP_SHARE * self.steps), 1 - step / (self.steps + 1)))

    def stopping(self, most_epochs: int | None) -> StoppingSettings:
        return StoppingSettings(epochs=min(most_epochs or self.epochs, self.epochs))
