"""The noun phrases of Justeson and Katz (1995)."""

import re
from collections import Counter
from collections.abc import Iterable

from mltagger.analysis.documents import tag_documents
from mltagger.core.errors import UserError, listing
from mltagger.core.record import Record
from mltagger.methods.model import Model

_CLASSES = {
    **dict.fromkeys(("JJ", "JJR", "JJS", "ADJ"), "A"),
    **dict.fromkeys(("NN", "NNS", "NNP", "NNPS", "NOUN", "PROPN"), "N"),
    **dict.fromkeys(("IN", "TO", "ADP"), "P"),
}
# Their ((A|N)+|((A|N)*(NP)?)(A|N)*)N, for two words or more.
_PHRASE = re.compile("([AN]+|[AN]*NP[AN]*)N")
_STRETCH = re.compile("[AN][ANP]+")


def noun_phrases(model: Model, records: Iterable[Record], max_words: int = 8) -> Counter[str]:
    """Counts every match, those inside longer ones too, as the paper does."""
    if not any(_CLASSES.get(tag.upper()) == "N" for tag in model.labels.tags):
        raise UserError(
            "Noun phrases need a model of Penn or universal parts of speech, and this one's tags "
            f"are {listing(model.labels.tags)}."
        )
    counts: Counter[str] = Counter()
    for _, words, tags in tag_documents(model, records):
        classes = "".join([_CLASSES.get(tag, " ") for tag in tags])
        for stretch in _STRETCH.finditer(classes):
            counts.update(
                " ".join(words[start:end])
                for start in range(*stretch.span())
                for end in range(start + 2, min(start + max_words, stretch.end()) + 1)
                if _PHRASE.fullmatch(classes, start, end)
            )
    return counts
