"""The files and models that several parts use, each made once in the working directory."""

from argparse import Namespace
from pathlib import Path

from benchmarks.measure import MLTAGGER, run
from mltagger.workflows.config_file import format_config, read_config
from mltagger.workflows.settings import Experiment

_PAPER = Path(__file__).resolve().parent.parent / "configs" / "conll10.conf"


def sentences(path: Path) -> list[str]:
    return path.read_text("utf-8").strip().split("\n\n")


def written(name: str, records: list[str], end: str = "\n") -> Path:
    Path(name).write_text("".join(record + end for record in records), encoding="utf-8")
    return Path(name)


def first_sentences(given: Namespace, count: int) -> Path:
    return written(f"first-{count}.tsv", sentences(given.corpus / "train.tsv")[:count], "\n\n")


def test_texts(given: Namespace) -> list[str]:
    blocks = sentences(given.corpus / "test.tsv")
    return [" ".join(line.split("\t")[0] for line in block.split("\n")) for block in blocks]


def paper_config(name: str, **changes: object) -> Path:
    """With every key written out, as the original needs, and with no vectors to fetch."""
    values = read_config(_PAPER) | {"corpus": None, "preload_vectors": None} | changes
    values = {key: str(x) if isinstance(x, Path) else x for key, x in values.items()}
    return written(name, [format_config(Experiment.of(values, {}).as_dict())])


def paper_model(given: Namespace) -> Path:
    """The paper's network after one epoch. Its speed does not depend on how well it is trained."""
    if not Path("paper").exists():
        data = first_sentences(given, given.sentences)
        run(
            [
                *MLTAGGER,
                "train",
                paper_config("paper.conf", path_train=data, epochs=1, save="paper"),
            ]
        )
    return Path("paper")
