"""Training a small model on another's scores."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mltagger.core.chunks import chunks
from mltagger.core.errors import UserError
from mltagger.core.example import Dataset, Example
from mltagger.core.scores import applying
from mltagger.core.tagged import Tagged
from mltagger.core.text import Text
from mltagger.formats.settings import ReadSettings
from mltagger.methods import METHODS
from mltagger.methods.model import Model
from mltagger.storage.model import find_model, load_model
from mltagger.system.log import log, progress
from mltagger.training.run import MODEL
from mltagger.training.split import split_off_dev
from mltagger.workflows.finish import finish_run
from mltagger.workflows.records import Data
from mltagger.workflows.run_folder import check_output_dir, open_run
from mltagger.workflows.tag import read_texts
from mltagger.workflows.tagger import Tagger

_MOST_TOKENS, _MOST_SCORES = 2_000_000, 100_000_000
_LEAST_TEXTS = 10
_HELD_OUT, _MOST_HELD_OUT = 0.1, 3_000


def distil(
    model: Tagger | str | os.PathLike,
    data: Data,
    *,
    output_dir: str | os.PathLike | None = None,
    resume: bool = False,
    **settings: Any,
) -> Tagger:
    """Trains a student on `model`'s scores for a file or for texts, which need no labels.

    `settings` say how to read the file, or are `epochs` or `random_seed`. In the student's
    `run_results`, the `dev_` scores are its agreement with `model` on texts that it never saw.
    """
    reading = {key: settings.pop(key) for key in ReadSettings.fields() if key in settings}
    method, folder = METHODS["student"], None if output_dir is None else os.fspath(output_dir)
    own = method.settings_class.of(**settings | {"method": "student"})
    check_output_dir(folder, resume)
    teacher = model.model if isinstance(model, Tagger) else load_model(model)
    if not hasattr(teacher, "checkpoint"):
        raise UserError(
            f"Only a pretrained model can be distilled. This one's method is "
            f"{teacher.settings.method}, which is small and fast already."
        )
    examples = list(_taught(teacher, _texts(teacher, data, reading)))
    fraction = min(_HELD_OUT, _MOST_HELD_OUT / len(examples))
    dataset = Dataset(*split_off_dev(examples, fraction, own.random_seed))
    for example in dataset.dev:
        example.targets = _verdict(example.targets, teacher)
    student = method.new_model(own, teacher.labels)
    student.tokeniser, student.reading = teacher.tokeniser, teacher.reading
    student.zero_shot = teacher.zero_shot
    student.borrow(teacher.checkpoint)
    held = own.as_dict() | {"output_dir": folder}
    with open_run(f"{_name(model)}-small", held, dataset, teacher.labels, resume) as run:
        return finish_run(student, dataset, run, student.fit(dataset, run))


def _texts(teacher: Model, data: Data, reading: dict[str, Any]) -> list[Text]:
    most = min(_MOST_TOKENS, _MOST_SCORES // len(teacher.labels.names))
    full = (text for text in read_texts(teacher, data, reading) if text.tokens)
    texts, tokens = list[Text](), 0
    for text in full:
        if (tokens := tokens + len(text.tokens)) > most:
            log.warning(f"Learning from the first {len(texts):,} texts, which are enough.")
            break
        texts.append(Text(text.tokens, text.raw, text.located))
    if len(texts) < _LEAST_TEXTS:
        raise UserError(f"There are {len(texts)} texts. A student needs thousands to learn from.")
    return texts


def _taught(teacher: Model, texts: list[Text]) -> Iterator[Example]:
    """The teacher's scores are the targets, and its flags the gold."""
    tokens = sum(len(text.tokens) for text in texts)
    log.info(f"Scoring {len(texts):,} texts ({tokens:,} words) with the model.")
    with progress("Scoring", tokens) as advance:
        for chunk in chunks(texts, teacher.chunk_tokens):
            for result in Tagged.each(chunk, teacher.score(chunk), teacher.labels, 0.5):
                targets = np.array(result.text_scores, np.float32)
                yield Example(result.text, targets, result.word_scores, list(result.labels))
                advance(len(result.tokens))


def _verdict(scores: np.ndarray, teacher: Model) -> np.ndarray:
    if teacher.labels.kind == "one":
        return np.eye(len(scores), dtype=np.float32)[scores.argmax()]
    return applying(scores[None], teacher.labels)[0].astype(np.float32)


def _name(model: Tagger | str | os.PathLike) -> str:
    """`runs/tickets/2/model` is called `tickets`."""
    parts = () if isinstance(model, Tagger) else find_model(model).resolve().parts[1:]
    named = (Path(part).stem for part in reversed(parts) if part != MODEL and not part.isdecimal())
    return next(named, "model")
