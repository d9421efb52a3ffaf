"""A frozen pretrained encoder, and a small head that learns words from the labels of texts."""

import functools
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import tensorflow as tf

from mltagger.core.errors import UserError
from mltagger.core.example import Dataset, Example, texts_of
from mltagger.core.scores import Scores
from mltagger.core.text import MAX_TOKENS, Text
from mltagger.encoders.checkpoint import Checkpoint
from mltagger.encoders.choice import choose_encoder
from mltagger.encoders.encoder import Encoder
from mltagger.encoders.network import Framing, Gate
from mltagger.layers.segments import Segments
from mltagger.methods.model import Fitted, Model
from mltagger.methods.pretrained.decision import are_long, decide, goes_on, logits_of
from mltagger.methods.pretrained.features import FeatureStore
from mltagger.methods.pretrained.folds import Folds
from mltagger.methods.pretrained.settings import PretrainedSettings
from mltagger.system.files import read_json, write_json
from mltagger.system.log import log
from mltagger.training.devices import limit_gpu_memory
from mltagger.training.run import Run

_ENCODER, _WEIGHTS = "encoder.json", "weights.npz"
_GROUPS = 3
_TINY = 1e-7


class PretrainedModel(Model[PretrainedSettings]):
    """
    Attributes:
        groups: The encoder's layers, in the groups that are averaged. It runs no further.
        weights: Those of `logits_of` and `decide`.
    """

    chunk_tokens = 8_000
    uses_tensorflow = True
    checkpoint: Checkpoint
    groups: list[list[int]]
    framing: Framing
    weights: dict[str, np.ndarray]
    _store: FeatureStore | None = None

    def fit(self, data: Dataset, run: Run) -> Fitted:
        from mltagger.methods.pretrained.fitting import cross_fit  # SciPy is slow.

        name, reason = self.settings.encoder, "it was named"
        if name is None:
            tokens = [example.tokens for example in data.train]
            name, reason = choose_encoder(tokens, self.labels.are_categories)
        log.info(f"The encoder is {name}, since {reason}.")
        self._use(Checkpoint.find(name))
        settings, depth = self.settings, self.checkpoint.depth
        groups = layer_groups(
            min(settings.encoder_layers or depth, depth), self.labels.are_categories
        )
        # A long text's topic or verdict shows better where its sentences are read together.
        whole = MAX_TOKENS if self.labels.kind == "one" and are_long(data.train) else 0
        self.framing = Framing(whole, self.checkpoint.architecture.openings, joins=True)
        exact = not settings.encoder_bfloat16
        encoder = Encoder(self.checkpoint, groups, exact, framing=self.framing)
        store = FeatureStore(Path(settings.feature_cache or run.scratch).expanduser(), encoder)
        folds = Folds.of(data.train, self.labels, settings.random_seed)
        store.add(texts_of(folds.examples), encoder)
        if settings.feature_cache:
            store.add(texts_of(chain(data.dev, *data.tests)), encoder)
            self._store = store
        del encoder  # Its weights are large.
        self.weights, fitted = cross_fit(folds, store, self.labels, settings, run)
        self.groups = groups[: len(self.weights["hidden"])]
        early = f", or {groups[0][-1]} on a text that clearly lacks the label" if self._gate else ""
        log.info(f"Tagging will run {self.groups[-1][-1]} of the encoder's {depth} layers{early}.")
        return fitted

    def score(self, texts: Sequence[Text]) -> Scores:
        return Scores(*self._tagging([text.tokens for text in texts]))

    def score_with_cost(self, examples: Sequence[Example]) -> tuple[Scores, float | None]:
        texts = texts_of(examples)
        if self._store and self._store.holds(texts):
            features = self._store.of(texts)[:, : len(self.weights["mean"])]
            lengths = tf.constant([len(text.tokens) for text in texts])
            scores = Scores(*map(np.asarray, self.head(features, lengths)))
        else:
            scores = self.score(texts)
        chances = np.clip(np.asarray(scores.texts), _TINY, 1 - _TINY)
        targets = np.array([example.targets for example in examples])
        absences = (1 - targets) * np.log1p(-chances) * (self.labels.kind == "any")
        return scores, -float((targets * np.log(chances) + absences).sum())

    def head(self, features: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The scores of words and of texts."""
        segments = Segments(lengths)
        logits = logits_of(self.weights, features, segments)
        return decide(logits, segments, self.weights, self.labels, self.settings)[:2]

    def graph(self) -> tf.Module:
        from mltagger.encoders.graph import GraphEncoder  # Only an export needs its tables.

        encoder = GraphEncoder(self.checkpoint, self.groups, self._is_legacy, self.framing)
        return _Graph(encoder, self.head, self._gate)

    def write(self, folder: Path) -> None:
        checkpoint = self.checkpoint
        record = {"name": self.settings.encoder, "commit": checkpoint.commit}
        reading = {"groups": self.groups} | self.framing._asdict()
        write_json(folder / _ENCODER, record | {"sha256": checkpoint.sha256} | reading)
        np.savez(folder / _WEIGHTS, allow_pickle=False, **self.weights)

    def read(self, folder: Path, version: int) -> None:
        stored = read_json(folder / _ENCODER)
        name = self.settings.encoder or stored["name"]
        checkpoint = Checkpoint.find(name, stored["commit"] if name == stored["name"] else None)
        if checkpoint.sha256 != stored["sha256"]:
            revision = f" at revision {stored['commit']}" if stored["commit"] else ""
            raise UserError(
                f"This model was trained on the encoder {stored['name']}{revision}, and the files "
                f"of {checkpoint.name} differ. Name a copy of that one with --encoder, or train "
                "again."
            )
        self._use(checkpoint)
        self.groups = stored["groups"]
        self.framing = Framing(**{key: stored[key] for key in Framing._fields if key in stored})
        with (folder / _WEIGHTS).open("rb") as file, np.load(file) as arrays:
            self.weights = dict(arrays)
        if lacking := {"mean", "scale", "hidden", "logit", "thresholds"} - self.weights.keys():
            raise KeyError(min(lacking))

    @property
    def _is_legacy(self) -> bool:
        """Whether it was trained for format 1 or 2, on an encoder computed as those had it."""
        return "text_scale" not in self.weights

    @property
    def _gate(self) -> Gate | None:
        return functools.partial(goes_on, self.weights) if "exit" in self.weights else None

    @functools.cached_property
    def _tagging(self) -> Callable[[Sequence[Sequence[str]]], tuple[np.ndarray, np.ndarray]]:
        exact = self._is_legacy or not self.settings.encoder_bfloat16
        encoder = Encoder(self.checkpoint, self.groups, exact, self._is_legacy, self.framing)
        return encoder.then(self.head, self._gate)

    def _use(self, checkpoint: Checkpoint) -> None:
        limit_gpu_memory(self.settings)
        self.checkpoint, self.settings = checkpoint, self.settings.replace(encoder=checkpoint.name)


def layer_groups(depth: int, categories: bool) -> list[list[int]]:
    """The layers whose states are averaged, in three groups.

    A sentence encoder's last layer tells topics apart best, but its states are small, and a mean
    would drown them. For categories it is a group alone, in place of the first layers.
    """
    layers = np.arange(1, depth + 1)
    groups = np.array_split(layers, _GROUPS)
    if categories:
        groups = [*np.array_split(layers[depth // _GROUPS : -1], _GROUPS - 1), layers[-1:]]
    return [group.tolist() for group in groups if len(group)]


class _Graph(tf.Module):
    max_tokens = 20_000  # About a minute's work for a small CPU.

    def __init__(self, encoder: Callable, head: Callable, gate: Gate | None) -> None:
        super().__init__()
        self._encoder, self._head, self._gate = encoder, head, gate

    def __call__(self, tokens: tf.Tensor, lengths: tf.Tensor) -> Scores:
        return Scores(*self._head(self._encoder(tokens, lengths, self._gate), lengths))
