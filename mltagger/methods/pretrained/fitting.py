"""Cross-fitting: every text trains three of four heads, and the fourth says how good they are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mltagger.core.chunks import chunks
from mltagger.core.example import Example, texts_of, word_targets_of
from mltagger.core.labels import Labels
from mltagger.core.scores import Scores
from mltagger.layers.segments import Segments
from mltagger.methods.model import Fitted, HeldOut
from mltagger.methods.pretrained import calibration
from mltagger.methods.pretrained.decision import Evidence, decide, mixed, pooled, word_chances
from mltagger.methods.pretrained.depth import choose_depth
from mltagger.methods.pretrained.features import FeatureStore
from mltagger.methods.pretrained.folds import Folds
from mltagger.methods.pretrained.head import Weights, merged, word_logits
from mltagger.methods.pretrained.learner import HeadLearner
from mltagger.methods.pretrained.reminders import reminders
from mltagger.methods.pretrained.settings import PretrainedSettings
from mltagger.training.loop import run_epochs
from mltagger.training.run import Run

_CHUNK_TOKENS = 4_000
_MOST_TOKENS, _MOST_SCORES = 500_000, 20_000_000  # Of the texts that are judged out of fold.


class _Unseen(NamedTuple):
    """Some examples, and their word logits `[tokens, groups, labels]` out of fold."""

    examples: list[Example]
    logits: np.ndarray


def cross_fit(
    dealt: Folds,
    store: FeatureStore,
    labels: Labels,
    settings: PretrainedSettings,
    run: Run,
) -> tuple[dict[str, np.ndarray], Fitted]:
    """The weights of as many groups as are needed."""
    train = dealt.examples
    learner = HeadLearner(train, dealt.fold_of, store, labels, settings)
    stopping = learner.schedule.stopping(settings.epochs)
    results, heads = run_epochs(learner, run, settings.head_rate, stopping), learner.weights()

    folds, marked = (
        _thinned(each, train, len(labels.names)) for each in (dealt.plain, dealt.corrected)
    )
    unseen = _out_of_fold(heads, store, train, [*enumerate(folds), *enumerate(marked)])
    weights, (words, texts) = _calibrated(heads, unseen, labels, dealt.evidence, settings)

    def flags(logits: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return np.asarray(decide(logits, Segments(lengths), weights, labels, settings).words) >= 0.5

    weights |= reminders(train, store, weights, flags)
    # Corrected texts come last, and stay out of the scores.
    held = unseen.examples[: sum(map(len, folds))]
    scores = Scores(words[: sum(len(e.tokens) for e in held)], texts[: len(held)])
    return weights, Fitted(results, HeldOut(folds, scores) if held else None)


def _calibrated(
    heads: Weights,
    unseen: _Unseen,
    labels: Labels,
    evidence: Evidence,
    settings: PretrainedSettings,
) -> tuple[dict[str, np.ndarray], list[np.ndarray]]:
    """The model's weights, and the scores of the unseen words and texts."""
    examples, logits = unseen
    lengths = np.array([len(example.tokens) for example in examples])
    targets, segments = np.array([example.targets for example in examples]), Segments(lengths)
    groups, is_taught = logits.shape[1], any(example.corrected for example in examples)
    by_group = pooled(logits, segments, labels, evidence).numpy()
    exit_logit = None
    if settings.encoder_layers is None:
        by_depth = [by_group[:, : n + 1].mean(1) for n in range(groups)]
        groups, exit_logit = choose_depth(by_depth, lengths, targets, labels)
    weights, by_group = merged(heads, groups), by_group[:, :groups]
    if labels.are_categories:
        weights["shares"] = calibration.group_shares(by_group, targets, labels)
    scale, shift = calibration.text_calibration(mixed(by_group, weights).numpy(), targets, labels)

    def cut(spreads: bool) -> tuple[float, bool, np.ndarray]:
        chances = word_chances(logits[:, :groups], segments, settings, spreads, evidence).numpy()
        cuts, merit = calibration.word_thresholds(chances, lengths, targets), 0.0
        if is_taught:
            cuts, merit = calibration.with_marks(cuts, chances, lengths, word_targets_of(examples))
        return merit, spreads, cuts

    # Marked words also show whether a score should spread to its neighbours.
    _, spreads, thresholds = max(cut(True), cut(False)) if is_taught else cut(True)
    weights |= {"spreads": np.array(spreads), "evidence": np.array(evidence)}
    weights |= {"text_scale": scale, "text_shift": shift, "thresholds": thresholds}
    if exit_logit is not None:
        weights["exit"] = np.array(exit_logit, np.float32)
    scores = decide(logits[:, :groups], segments, weights, labels, settings)
    return weights, list(map(np.asarray, scores[:2]))


def _thinned(folds: list[list[int]], train: Sequence[Example], labels: int) -> list[list[int]]:
    """An even sample, where all would take too much memory."""
    tokens = sum(len(train[index].tokens) for fold in folds for index in fold)
    step = tokens // min(_MOST_TOKENS, _MOST_SCORES // labels) + 1
    rng = np.random.default_rng(0)
    return [sorted(rng.permutation(fold)[::step].tolist()) for fold in folds]


def _out_of_fold(
    heads: Weights,
    store: FeatureStore,
    train: Sequence[Example],
    folds: list[tuple[int, list[int]]],
) -> _Unseen:
    examples, logits = list[Example](), []
    for fold, indices in folds:
        for chunk in chunks((train[index] for index in indices), _CHUNK_TOKENS):
            examples += chunk
            segments = Segments([len(example.tokens) for example in chunk])
            every_fold = word_logits(heads, store.of(texts_of(chunk)), segments)
            logits.append(every_fold[:, :, fold].numpy())
    return _Unseen(examples, np.concatenate(logits))
