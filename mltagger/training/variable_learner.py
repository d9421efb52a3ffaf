from collections.abc import Mapping

import numpy as np
import tensorflow as tf

from mltagger.training.loop import Arrays, Learner
from mltagger.training.optimiser import Optimiser


class VariableLearner(Learner):
    """A learner whose whole state is TensorFlow variables and a count of steps."""

    variables: dict[str, tf.Variable]
    optimiser: Optimiser
    steps = 0

    def weights(self) -> Arrays:
        return {name: np.array(variable.numpy()) for name, variable in self.variables.items()}

    def optimiser_state(self) -> Arrays:
        slots = {name: np.array(slot.numpy()) for name, slot in self.optimiser.slots.items()}
        return slots | {"steps": np.array(self.steps)}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.steps = int(arrays.get("steps", self.steps))
        for name, variable in (self.variables | self.optimiser.slots).items():
            if name in arrays:
                variable.assign(arrays[name])
