"""Stopping, decay and choice of the best epoch, on a learner whose dev scores are scripted."""

import math
from pathlib import Path

import numpy as np
import pytest

from mltagger import UserError
from mltagger.training.loop import Learner, run_epochs
from mltagger.training.run import Run
from mltagger.training.settings import StoppingSettings


class Scripted(Learner):
    """Its one weight is the number of the last epoch."""

    def __init__(self, scores):
        self.scores, self.epochs, self.epoch, self.rates = scores, len(scores), 0, []

    def train_epoch(self, epoch, learningrate):
        self.epoch = epoch
        self.rates.append(learningrate)
        return {"cost_sum": self.scores[epoch]}

    def weights(self):
        return {"epoch": np.array(self.epoch)}

    def optimiser_state(self):
        return {}

    def restore(self, arrays):
        self.epoch = int(arrays.get("epoch", self.epoch))


def run(scores, dev=True, costs=None, **given):
    learner = Scripted(scores)
    original = {"model_selector": "dev_sent_f:high", "stop_if_no_improvement_for_epochs": 7}

    def judge():
        cost = (costs or {}).get(learner.epoch, 1)
        return {"sent_count": 1, "sent_f": scores[learner.epoch], "cost_sum": cost}

    settings = StoppingSettings.of(**original | given)
    results = run_epochs(learner, Run(Path()), 1, settings, judge if dev else None)
    assert results["best_epoch"] == learner.epoch
    return learner


def test_the_rate_decays_from_four_past_the_best_and_training_stops_at_seven():
    learner = run([0.1, 0.5] + [0.5] * 20)
    assert learner.epoch == 1
    assert learner.rates == pytest.approx([1] * 6 + [0.9, 0.81, 0.729])


def test_a_selector_may_ask_for_low():
    assert run([0.5, 0.2, 0.4], model_selector="dev_sent_f:low").epoch == 1


def test_without_dev_data_every_epoch_runs_and_the_last_is_kept():
    learner = run([0.5] * 12, dev=False)
    assert (learner.epoch, learner.rates) == (11, [1] * 12)


def test_auto_does_not_settle_on_a_score_of_zero():
    learner = run([0] * 9 + [0.4, 0.3], model_selector="auto")
    assert learner.epoch == 9


def test_auto_takes_the_lowest_loss_among_epochs_that_find_something():
    assert run([0.5, 0.4, 0, 0.9], costs={1: 0.5, 2: 0.1}, model_selector="auto").epoch == 1


def test_a_key_that_dev_does_not_give_is_refused_before_the_first_epoch():
    with pytest.raises(UserError, match="dev_sent_f1, which"):
        run([0.5], model_selector="dev_sent_f1:high")
    assert not Path("checkpoint.npz").exists()


def test_nan_stops_the_run_and_keeps_the_best(caplog):
    learner = run([0.3, 0.6, 0.4, math.nan, 0.9])
    assert (learner.epoch, len(learner.rates)) == (1, 4)
    assert "NaN" in caplog.text


def test_nan_in_the_first_epoch_leaves_no_model():
    with pytest.raises(UserError, match="there is no model"):
        run([math.nan])
