"""Raw text to tokens, by one RE2 pattern that Python and TensorFlow both run."""

import functools
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import re2

from mltagger.core.memo import LONGEST_KEY, Memo
from mltagger.core.text import Text, locate

# Each use of a Unicode class adds about a thousand states to the automaton, and TensorFlow gives
# RE2 no more than its default memory, so the pattern uses few.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_BLANK = r"\pZ\p{Cc}\x{200B}\x{FEFF}"
_LETTER = rf"(?:[^\PL{UNSPACED}]|[\pM\p{{Nd}}_\x{{AD}}\x{{200C}}])"
_WORD = rf"[#@]?(?:\d+(?:[,:]\d+)+|{_LETTER})(?:[-‐/&'’]?{_LETTER}|\.\d)*"
_EMOJI = r"[\x{2190}-\x{2BFF}\x{1F000}-\x{1FAFF}][\x{FE0F}\x{1F3FB}-\x{1F3FF}\x{E0020}-\x{E007F}]*"
_CLITIC = r"(?i:n['’]t|['’](?:s|m|d|re|ve|ll))\b"
_TOKENS = [
    _CLITIC,
    rf"(?i:https?://|www\.)[^{_BLANK}<>\"]*[^{_BLANK}<>\".,;:!?'’”)\]]",  # URL
    r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",  # e-mail address
    r"(?:[A-Za-z]\.){2,}",  # e.g.
    rf"{_WORD}\+*",  # IL-2, and/or, PU.1, 1,000, CD4+, #tag, @name
    r"[:;=]-?(?:[()]+|[DPp]\b)|<3\b",  # emoticon
    r"[\x{1F1E6}-\x{1F1FF}]{2}",  # flag
    rf"{_EMOJI}(?:\x{{200D}}{_EMOJI})*",
    r"\p{Katakana}[\p{Katakana}ー\x{3099}\x{309A}]*",
    r"\.{2,}|-{2,}",
    rf"[^{_BLANK}]\pM*",  # Any other character, such as one of Chinese or Thai
]

_BREAK = re.compile("</?[bB][rR] {0,3}/?>")  # HTML's line break

# The first group is markup, which makes no token; the patterns of older models lack it. RE2 cannot
# look ahead, so a word and its clitic (`do n't`, `it 's`) are one match, in the next two groups.
# Every other token is the last group. No token holds a space.
PATTERN = rf"({_BREAK.pattern})|({_WORD}?)({_CLITIC})|({'|'.join(_TOKENS)})"

# RE2 is slow to call, so it sees no stretch twice, and none of these: a plain word between marks.
_PLAIN = re.compile(
    r"([(\[\"“*$]?)([#@]?[A-Za-z0-9]+(?:[-/][A-Za-z0-9]+)*)(['’]s)?([)\]\"*%]?)"
    r"(\.+|[,!?:;]?)([!?\"”]?)([!?]?)"
)
_MOST_KEPT = 1 << 17


class Tokeniser:
    """Splits text as the corpora do.

    >>> Tokeniser()("IL-2 doesn't bind.").tokens
    ['IL-2', 'does', "n't", 'bind', '.']
    """

    def __init__(self, pattern: str = PATTERN) -> None:
        self.pattern = pattern
        self._known = Memo(self._split, _MOST_KEPT)

    @functools.cached_property
    def _regex(self) -> re2._Regexp:
        options = re2.Options()
        options.log_errors = False  # RE2 would log each fall-back to its slower engine.
        return re2.compile(self.pattern, options)

    @functools.cached_property
    def _groups(self) -> range:
        """The word before a clitic, the clitic, and any other token."""
        return range(self._regex.groups - 2, self._regex.groups + 1)

    def rewrite(self, cut: str) -> str:
        """What to replace each match with, so that `cut` parts gaps and tokens by turns."""
        word, clitic, token = self._groups
        markup = r"\1" if word > 1 else ""
        return rf"{markup}{cut}\{word}\{token}{cut}{cut}\{clitic}{cut}"

    def __call__(self, text: str, give_up_after: int = sys.maxsize - 1) -> Text:
        """A result of more than `give_up_after` tokens is cut short, for the caller to refuse."""
        plain = text
        if "<" in text and self._groups[0] > 1:
            plain = _BREAK.sub(lambda match: " " * len(match[0]), text)
        found = map(self._known.__getitem__, plain.replace("\n", " ").split(" "))
        tokens = list(islice(chain.from_iterable(found), give_up_after + 1))
        return Text(tokens, text, None if plain == text else locate(tokens, plain))

    def _split(self, stretch: str) -> Iterable[str]:
        if stretch.isalnum() and stretch.isascii():
            return (stretch,)
        plain = _PLAIN.fullmatch(stretch)
        tokens = filter(None, plain.groups()) if plain else self._matched(stretch)
        # What is too long to be remembered stays lazy, so that a caller can give up early.
        return tuple(tokens) if len(stretch) <= LONGEST_KEY else tokens

    def _matched(self, stretch: str) -> Iterator[str]:
        # Half a surrogate pair, as in a tweet cut short, has no UTF-8 form for RE2 to read.
        encoded = stretch.encode(errors="replace")
        # In ASCII, a place in bytes is one in characters, which saves RE2's wrapper much work.
        for match in self._regex.finditer(encoded if stretch.isascii() else encoded.decode()):
            for start, end in map(match.span, self._groups):
                if start < end:
                    yield stretch[start:end]
            if end == len(stretch):
                return
