"""Which encoder a run gets when it names none."""

from collections.abc import Sequence

from mltagger.encoders.hub import tokenizer_of
from mltagger.encoders.pieces import Splitter

ENGLISH = "FacebookAI/roberta-base"
ENGLISH_CATEGORIES = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL = "FacebookAI/xlm-roberta-base"
MULTILINGUAL_CATEGORIES = "intfloat/multilingual-e5-base"

_SAMPLE_TEXTS, _SAMPLE_WORDS = 1000, 50
# The English encoder keeps over 4 in 5 English words whole, and about half of French or Dutch ones.
_WHOLE_IF_ENGLISH = 0.68


def choose_encoder(texts: Sequence[Sequence[str]], categories: bool) -> tuple[str, str]:
    """Its name, and the reason."""
    if is_english(texts):
        name, reason = ENGLISH_CATEGORIES if categories else ENGLISH, "the texts are English"
    else:
        name = MULTILINGUAL_CATEGORIES if categories else MULTILINGUAL
        reason = "the texts are mostly not English"
    return name, reason + ", and the labels are categories" * categories


def is_english(texts: Sequence[Sequence[str]]) -> bool:
    sample = texts[:: len(texts) // _SAMPLE_TEXTS + 1]
    words = [word.lower() for text in sample for word in text[:_SAMPLE_WORDS] if word.isalpha()]
    if 2 * sum(map(str.isascii, words)) < len(words):
        return False
    counts = Splitter(tokenizer_of(ENGLISH)).flat([words])[1]
    return bool((counts == 1).sum() >= _WHOLE_IF_ENGLISH * len(words))
