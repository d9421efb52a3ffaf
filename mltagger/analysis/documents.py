"""Records as lower-case words and their parts of speech."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mltagger.core.forms import compose
from mltagger.core.record import Record
from mltagger.core.text import Text
from mltagger.methods.model import Model

_SENTENCE_ENDS = frozenset(".!?…")


class Document(NamedTuple):
    """One record. A tag is blank for what is no word, and for the blank after each sentence."""

    record: Record
    words: list[str]
    tags: list[str]


def tag_documents(model: Model, records: Iterable[Record]) -> Iterator[Document]:
    """Tags raw text a sentence at a time, since that is what the model was trained on."""
    waiting: deque[tuple[Record, bool]] = deque()

    def sentences() -> Iterator[Text]:
        for record in records:
            parts = _sentences_of(record.text)
            waiting.extend((record, part is parts[-1]) for part in parts)
            yield from parts

    words: list[str] = []
    tags: list[str] = []
    for result in model.tag(sentences()):
        for token, tag in zip([*result.tokens, ""], [*result.labels, ""], strict=True):
            words.append(compose(token).lower())
            # This also keeps a phrase from being a spreadsheet's formula.
            tags.append(tag.upper() if token.removeprefix("#")[:1].isalnum() else "")
        record, is_last = waiting.popleft()
        if is_last:
            yield Document(record, words, tags)
            words, tags = [], []


def _sentences_of(text: Text) -> list[Text]:
    if text.raw is None:
        return [text]
    tokens, gaps = text.tokens, text.gaps()
    starts = [
        i for i in range(1, len(tokens)) if "\n" in gaps[i] or tokens[i - 1] in _SENTENCE_ENDS
    ]
    bounds = zip([0, *starts], [*starts, len(tokens)], strict=True)
    return [Text(tokens[start:end]) for start, end in bounds]
