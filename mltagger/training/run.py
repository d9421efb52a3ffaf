"""The folder that one training writes to."""

from dataclasses import dataclass, field
from pathlib import Path

from mltagger.evaluation.counts import Results

RESULTS = "results.json"
MODEL = "model"


@dataclass
class Run:
    """
    Attributes:
        writes: False on every worker but the chief.
        history: Each epoch's results, filled by the training loop.
    """

    folder: Path
    writes: bool = True
    history: list[Results] = field(default_factory=list)

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.npz"

    @property
    def scratch(self) -> Path:
        """For what `--resume` needs, and what must not outlast the run, such as encoded texts."""
        return self.folder / "scratch"


def is_finished(folder: Path) -> bool:
    return (folder / RESULTS).exists()
