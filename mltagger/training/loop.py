"""The one training loop: epochs, early stopping, decay, checkpoints and the best weights."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field

import numpy as np

from mltagger.core.errors import UserError
from mltagger.evaluation.counts import Results, prefixed
from mltagger.evaluation.headlines import headline
from mltagger.system.files import atomic, reading_stored
from mltagger.system.log import log, log_results
from mltagger.training.curves import log_epoch
from mltagger.training.run import Run
from mltagger.training.selection import Selector
from mltagger.training.settings import StoppingSettings

type Arrays = dict[str, np.ndarray]

_EPOCHS_BEFORE_DECAY = 3


class Learner(ABC):
    """What the loop drives. Its randomness must depend on the seed and the epoch alone.

    Attributes:
        epochs: How many to run where the `epochs` setting is blank.
        warm_up_epochs: Under `auto`, each of these epochs replaces the one before, since dev
            scores say little about a model that has barely started to learn.
    """

    epochs: int
    warm_up_epochs: int = 0

    @abstractmethod
    def train_epoch(self, epoch: int, learningrate: float) -> Results:
        """One pass over the training data. The results hold `cost_sum`, NaN if it diverged.

        It leaves the model ready to be scored, with any threshold set.
        """

    @abstractmethod
    def weights(self) -> Arrays:
        """A copy of the model's weights."""

    @abstractmethod
    def optimiser_state(self) -> Arrays:
        """A copy of all else that the next epoch depends on."""

    @abstractmethod
    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Takes back what `weights` or `optimiser_state` gave."""

    def agree(self, rank: list[float]) -> list[float]:
        """The chief's rank of an epoch, so that all workers stop together."""
        return rank


@dataclass
class _Progress:
    learningrate: float
    best_epoch: int = -1
    best_rank: list[float] = field(default_factory=list)
    stopped: bool = False
    history: list[Results] = field(default_factory=list)


def run_epochs(
    learner: Learner,
    run: Run | None,
    rate: float,
    settings: StoppingSettings,
    judge: Callable[[], Results] | None = None,
) -> Results:
    """Trains from the run's checkpoint, if any, and leaves the best weights in the learner.

    Args:
        run: None for a trial, which is neither logged nor kept.
        judge: Gives the results on the dev set. With none, the last epoch is kept.
    """
    selector = Selector.of(settings.model_selector)
    progress = _Progress(rate)
    best: Arrays = {}
    if run and run.checkpoint.exists():
        progress, best = _load_checkpoint(run, learner)
        log.info(f"Resuming {run.folder} at epoch {len(progress.history)}.")
    elif judge and selector.key:
        selector.check(prefixed("dev", judge()))
    for epoch in range(len(progress.history), settings.epochs or learner.epochs):
        if progress.stopped:
            break
        results: Results = {"EPOCH": epoch, "current_learningrate": progress.learningrate}
        results |= prefixed("train", learner.train_epoch(epoch, progress.learningrate))
        if judge and math.isfinite(results["train_cost_sum"]):
            results |= prefixed("dev", judge())
        weights = learner.weights()
        if not all(
            np.isfinite(x).all() for x in [np.array([*results.values()]), *weights.values()]
        ):
            _report_divergence(epoch, progress.best_epoch)
            break
        rank = learner.agree(selector.rank(results)) if judge else []
        if not judge or rank > progress.best_rank or _is_early(selector, learner, progress):
            progress.best_epoch, progress.best_rank, best = epoch, rank, weights
        progress.history.append(results)
        waited = epoch - progress.best_epoch
        progress.stopped = 0 < settings.stop_if_no_improvement_for_epochs <= waited
        if waited > _EPOCHS_BEFORE_DECAY:
            progress.learningrate *= settings.learningrate_decay
        if run:
            if run.writes:
                _save_checkpoint(run, progress, weights, best, learner.optimiser_state())
                log_epoch(run, epoch, results)
            log_results(results | {"best_epoch": progress.best_epoch})
            log.info(_epoch_line(epoch, results, is_best=bool(judge) and not waited))
    if run:
        run.history = progress.history
    learner.restore(best)
    return progress.history[progress.best_epoch] | {"best_epoch": progress.best_epoch}


def _epoch_line(epoch: int, results: Results, is_best: bool) -> str:
    line = f"Epoch {epoch}: loss {results.get('train_cost_avg', results['train_cost_sum']):.4f}"
    if scores := headline(results, "dev"):
        line += f"; dev {scores}"
    return line + " (best so far)" * is_best


def _is_early(selector: Selector, learner: Learner, progress: _Progress) -> bool:
    """Whether `auto` still takes each new epoch: in the warm-up, or while nothing has scored."""
    unproven = len(progress.history) < learner.warm_up_epochs or progress.best_rank[:1] == [0]
    return selector.key is None and unproven


def _report_divergence(epoch: int, best_epoch: int) -> None:
    cause = f"The loss became NaN or infinite in epoch {epoch}"
    cure = "Try a lower --learningrate, or --clip."
    if best_epoch < 0:
        raise UserError(f"{cause}, so there is no model. {cure}")
    log.warning(f"{cause}. Training stops, and keeps the model of epoch {best_epoch}. {cure}")


def _save_checkpoint(
    run: Run, progress: _Progress, weights: Arrays, best: Arrays, optimiser: Arrays
) -> None:
    arrays = {"progress": np.array(json.dumps(asdict(progress)))}
    parts = {"weights": weights, "optimiser": optimiser, "best": {} if best is weights else best}
    arrays |= {f"{part}/{name}": x for part, held in parts.items() for name, x in held.items()}
    with atomic(run.checkpoint) as path, path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def _load_checkpoint(run: Run, learner: Learner) -> tuple[_Progress, Arrays]:
    parts: dict[str, Arrays] = {"weights": {}, "optimiser": {}, "best": {}}
    with reading_stored(run.checkpoint), np.load(run.checkpoint) as stored:
        progress = _Progress(**json.loads(str(stored["progress"])))
        for key in set(stored) - {"progress"}:
            part, name = key.split("/", 1)
            parts[part][name] = stored[key]
    learner.restore(parts["weights"])
    learner.restore(parts["optimiser"])
    return progress, parts["best"] or parts["weights"]
