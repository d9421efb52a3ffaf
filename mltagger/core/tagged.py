from dataclasses import dataclass, field
from typing import Any

from mltagger.core.text import Sentence
from mltagger.core.spans import Span
from mltagger.data.tagset import TagSet


@dataclass(slots=True, repr=False)
class Tagged:
    """What a model made of one record.

    Attributes:
        sentence: The record, with its gold labels where it had any.
        labels, scores: One for each token.
        label, score: For the whole record, where the method has them and it is not empty.
        threshold: The score at which tokens were flagged.
    """

    sentence: Sentence
    tagset: TagSet
    labels: list[str] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    label: str | None = None
    score: float | None = None
    threshold: float = 0.5

    @property
    def tokens(self) -> list[str]:
        return self.sentence.tokens

    @property
    def offsets(self) -> list[tuple[int, int]] | None:
        return self.sentence.offsets

    @property
    def spans(self) -> list[Span]:
        return self.tagset.spans(self.labels)

    def text_of(self, span: Span) -> str:
        """The span as the user wrote it."""
        if self.sentence.text is None or self.offsets is None:
            return " ".join(self.tokens[span.start : span.end])
        return self.sentence.text[self.offsets[span.start][0] : self.offsets[span.end - 1][1]]

    def as_dict(self) -> dict[str, Any]:
        """The `jsonl` form."""
        sentence = self.sentence
        record: dict[str, Any] = {} if sentence.text is None else {"text": sentence.text}
        if self.score is not None:
            record |= {"label": self.label, "score": self.score}
        record |= {"tokens": self.tokens, "labels": self.labels, "scores": self.scores}
        record["spans"] = [{**span._asdict(), "text": self.text_of(span)} for span in self.spans]
        if self.offsets is not None:
            record["offsets"] = self.offsets
        if sentence.fields is not None:
            record["input"] = {k: v for k, v in sentence.fields.items() if k != sentence.text_field}
        return record

    def __repr__(self) -> str:
        pairs = list(zip(self.tokens, self.labels, strict=True))
        return f"Tagged(label={self.label!r}, score={self.score!r}, {pairs!r})"

    def _repr_html_(self) -> str:
        return TaggedList([self])._repr_html_()


class TaggedList(list[Tagged]):
    """A list of results that draws itself in a notebook."""

    def _repr_html_(self) -> str:
        from mltagger.report.notebook import notebook_html

        return notebook_html(self)
