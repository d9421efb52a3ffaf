"""Which encoder a run gets when it names none."""

from collections.abc import Sequence

ENGLISH = "FacebookAI/roberta-base"
MULTILINGUAL = "FacebookAI/xlm-roberta-base"


def choose_encoder(sentences: Sequence[Sequence[str]]) -> str:
    letters = [c for words in sentences[:1000] for word in words for c in word if c.isalpha()]
    return MULTILINGUAL if 2 * sum(map(str.isascii, letters)) < len(letters) else ENGLISH
