from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from mltagger.core.labels import Labels
from mltagger.core.scores import Scores, applying, choose_texts, choose_words
from mltagger.core.spans import Span
from mltagger.core.text import Text


@dataclass(slots=True, repr=False)
class Tagged:
    """What a model made of one text.

    Attributes:
        label_set: The model's labels.
        threshold: The score at which tokens were flagged.
        labels, scores: One for each token.
        word_scores: `[tokens, labels]`, of which `scores` holds each row's highest.
        text_scores: `[labels]`, if the method judges whole texts and this one is not empty.
        label: The text's strongest label, or the one that means none, or None if there is no such.
        score: The highest of `text_scores`, leaving out the label that means none.
    """

    text: Text
    label_set: Labels
    threshold: float = 0.5
    labels: list[str] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    word_scores: np.ndarray | None = field(default=None, compare=False)
    text_scores: list[float] | None = None
    label: str | None = None
    score: float | None = None

    @classmethod
    def each(
        cls, texts: Sequence[Text], scores: Scores, labels: Labels, threshold: float
    ) -> list[Self]:
        """Cuts the scores of texts, end to end, into one result for each."""
        if (words := scores.words) is None:
            results = [cls(text, labels, threshold) for text in texts]
        else:
            choice, results, end = choose_words(scores, labels, threshold), [], 0
            tags = list(map(labels.tags.__getitem__, choice.ids.tolist()))
            highest = choice.scores.tolist()
            for text in texts:
                part = slice(end, end := end + len(text.tokens))
                results.append(cls(text, labels, threshold, tags[part], highest[part], words[part]))
        if scores.texts is not None:
            choice, names = choose_texts(scores.texts, labels), (labels.none, *labels.names)
            rows = scores.texts.tolist(), choice.ids.tolist(), choice.scores.tolist()
            for result, row, index, score in zip(results, *rows, strict=True):
                result.text_scores, result.label, result.score = row, names[index], score
        return results

    @property
    def tokens(self) -> list[str]:
        return self.text.tokens

    @property
    def offsets(self) -> list[tuple[int, int]] | None:
        return self.text.offsets

    @property
    def label_scores(self) -> dict[str, float]:
        return dict(zip(self.label_set.names, self.text_scores or (), strict=False))

    @property
    def text_labels(self) -> list[str]:
        """Every label that applies, strongest first, leaving out the one that means none."""
        if self.text_scores is None:
            return []
        columns = np.flatnonzero(applying(np.array([self.text_scores]), self.label_set)).tolist()
        columns.sort(key=self.text_scores.__getitem__, reverse=True)
        return [self.label_set.names[column] for column in columns]

    @property
    def spans(self) -> list[Span]:
        return self.label_set.spans(self.labels)

    def text_of(self, span: Span) -> str:
        """The span as the user wrote it."""
        return self.text.stretch(span.start, span.end)

    def score_of(self, span: Span) -> float:
        """A flagged span's highest score, or a tagged span's least sure one."""
        return (max if self.label_set.flags_words else min)(self.scores[span.start : span.end])

    def as_dict(self) -> dict[str, Any]:
        """The `jsonl` form."""
        text = self.text
        record: dict[str, Any] = {} if text.raw is None else {"text": text.raw}
        if self.score is not None:
            record |= {"label": self.label, "score": self.score}
            record |= {"label_scores": self.label_scores, "text_labels": self.text_labels}
        record |= {"tokens": self.tokens, "labels": self.labels, "scores": self.scores}
        record["spans"] = list(map(self._span_as_dict, self.spans))
        if text.offsets is not None:
            record["offsets"] = text.offsets
        if text.fields is not None:
            record["input"] = {key: v for key, v in text.fields.items() if key != text.text_field}
        return record

    def _span_as_dict(self, span: Span) -> dict[str, Any]:
        record = {**span._asdict(), "text": self.text_of(span), "score": self.score_of(span)}
        if offsets := self.offsets:
            record |= {"start_char": offsets[span.start][0], "end_char": offsets[span.end - 1][1]}
        return record

    def __repr__(self) -> str:
        pairs = list(zip(self.tokens, self.labels, strict=False))
        return f"Tagged(label={self.label!r}, score={self.score!r}, {pairs!r})"
