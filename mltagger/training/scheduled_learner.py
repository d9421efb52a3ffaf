import time
from abc import abstractmethod

import numpy as np

from mltagger.evaluation.counts import Results
from mltagger.system.log import progress
from mltagger.training.schedule import Schedule
from mltagger.training.variable_learner import VariableLearner


class ScheduledLearner(VariableLearner):
    """Learns from `count` examples in shuffled batches, at the rates of a `Schedule`."""

    def __init__(self, count: int, schedule: Schedule, seed: int) -> None:
        self._count, self._seed = count, seed
        self.schedule, self.epochs = schedule, schedule.epochs

    @abstractmethod
    def learn(self, batch: np.ndarray, rate: np.float32, rng: np.random.Generator) -> float:
        """Takes one step on the examples at those indices, and gives their loss."""

    def train_epoch(self, epoch: int, learningrate: float) -> Results:
        start, cost, rng = time.perf_counter(), 0.0, np.random.default_rng([self._seed, epoch])
        batches = np.array_split(rng.permutation(self._count), self.schedule.batches)
        with progress(f"Epoch {epoch}", len(batches)) as advance:
            for batch in batches:
                self.steps += 1
                rate = np.float32(learningrate * self.schedule.share(self.steps))
                cost += self.learn(batch, rate, rng)
                advance(1)
        seconds = time.perf_counter() - start
        return {"cost_sum": cost, "cost_avg": cost / self._count, "time": seconds}
