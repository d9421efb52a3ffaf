from typing import Self

from mltagger.evaluation.counts import Results
from mltagger.training.run import Run


class Curves:
    """Writes each epoch's results for TensorBoard, under the run's `logs/`."""

    def __init__(self, run: Run) -> None:
        from tensorboard.summary import Writer

        self._writer = Writer(str(run.folder / "logs")) if run.writes else None

    def add(self, epoch: int, results: Results) -> None:
        if self._writer:
            for key, value in results.items():
                self._writer.add_scalar(key.replace("_", "/", 1), value, step=epoch)
            self._writer.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._writer:
            self._writer.close()
