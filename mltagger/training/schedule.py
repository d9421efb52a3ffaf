from dataclasses import dataclass

from mltagger.training.settings import StoppingSettings

_WARM_UP_SHARE = 1 / 12


@dataclass(frozen=True)
class Schedule:
    """A rate that rises briefly and then falls to 0, so that the last epoch is the one to keep."""

    epochs: int
    batches: int

    def share(self, step: int) -> float:
        """Of the highest rate, at a step that counts from 1."""
        steps = self.epochs * self.batches
        return max(0, min(step / (_WARM_UP_SHARE * steps), 1 - step / (steps + 1)))

    def stopping(self, most_epochs: int | None) -> StoppingSettings:
        return StoppingSettings(epochs=min(most_epochs or self.epochs, self.epochs))
