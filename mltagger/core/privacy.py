"""What a model may keep of its training texts. People hand models to others."""

import hashlib
import re
from binascii import hexlify
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain

from mltagger.core.text import Text

_PRIVATE = re.compile(
    r"[^\s@]@[^\s@]"  # an address
    r"|://|^www\.|[^\W_]\.[a-z]{2,}/|[^\W_]\.(?:com|org|net|edu|gov|io|co)\b"  # a link
    r"|(?:\d[-\s.,/()_+]{0,2}){6}\d",  # seven digits or more, however they are grouped
    re.IGNORECASE,
)


def is_private(token: str) -> bool:
    """Whether it holds an e-mail address, a link, or a number of seven digits or more."""
    return _PRIVATE.search(token) is not None


def shareable(texts: Iterable[Text], fold: Callable[[str], str] = str) -> set[str]:
    """The folded tokens that may stand readable: in two different texts, and not private."""
    different = {text.identity(): text.tokens for text in texts}.values()
    folded = {token: fold(token) for token in set(chain.from_iterable(different))}
    counts = Counter(chain.from_iterable({folded[t] for t in tokens} for tokens in different))
    return {form for form, times in counts.items() if times > 1 and not is_private(form)}


def digest(token: str) -> str:
    """Stands in for a token that may not be stored readable. It is letters alone."""
    hashed = hashlib.blake2s(token.encode(errors="surrogatepass"), digest_size=8)
    return hexlify(hashed.digest()).translate(_DIGITS_TO_LETTERS).decode()


_DIGITS_TO_LETTERS = bytes.maketrans(b"0123456789", b"ghijklmnop")


class KnownWords(frozenset[str]):
    """The words that a supervised model was trained on, as digests. Older models list them."""

    def __contains__(self, token: object) -> bool:
        has = super().__contains__
        return has(token) or has(digest(str(token)))

    def including(self, texts: Iterable[Text]) -> KnownWords:
        tokens = set(chain.from_iterable(text.tokens for text in texts))
        return KnownWords({*self, *(digest(token) for token in tokens if not is_private(token))})
