"""Asks `tokenizers` what it does with each character.

Its parts follow several versions of Unicode, and neither Python nor RE2 has the same ones.
"""

import numpy as np
from numpy.typing import ArrayLike
from tokenizers import AddedToken, Tokenizer, models
from tokenizers.normalizers import Normalizer
from tokenizers.pre_tokenizers import PreTokenizer

# Of the long stretches that are unassigned or private, the two ends stand for the whole.
_ENDS = [0xEFFFF, 0xF0000, 0xFFFFD, 0xFFFFE, 0xFFFFF, 0x100000, 0x10FFFD, 0x10FFFE, 0x10FFFF]
CODES = np.r_[:0xD800, 0xE000:0x40001, 0xDFFFF:0xE1001, _ENDS]
_END = "<end>"

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_HIDDEN = sorted(set(range(256)) - set(_PRINTABLE))
# How a byte-level vocabulary writes each byte.
BYTES = {chr(byte): byte for byte in _PRINTABLE} | {chr(256 + i): b for i, b in enumerate(_HIDDEN)}


def members(chosen: ArrayLike) -> str:
    """What stands between `[` and `]` to match the code points that a mask over `CODES` marks."""
    starts, stops = np.flatnonzero(np.diff(np.r_[False, chosen, False])).reshape(-1, 2).T
    ranges = zip(CODES[starts], CODES[stops - 1], strict=True)
    return "".join(rf"\x{{{first:X}}}-\x{{{last:X}}}" for first, last in ranges)


def unit_counts(pre_tokenizer: PreTokenizer, before: str, after: str = "") -> np.ndarray:
    """Into how many units each of `CODES` is cut, together with `before` and `after`."""
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizer
    return _encode_each(tokenizer, before, after)[1]


def normalised(normalizer: Normalizer, before: str = "", after: str = "") -> list[str]:
    """What each of `CODES` becomes, together with `before` and `after`."""
    tokenizer = Tokenizer(models.BPE(BYTES, [], byte_level=True))
    tokenizer.normalizer = normalizer
    ids, _ = _encode_each(tokenizer, before, after)
    text = np.minimum(ids, 0xFF).astype(np.uint8).tobytes().decode(errors="surrogateescape")
    return text.split("\udcff")[:-1]


def _encode_each(tokenizer: Tokenizer, before: str, after: str) -> tuple[np.ndarray, np.ndarray]:
    """All the ids, with the highest after each probe, and how many each probe has."""
    tokenizer.add_special_tokens([AddedToken(_END, normalized=False)])
    compiled = tokenizer.compile()
    probes = np.tile(np.array([*map(ord, f"{before}_{after}{_END}")], "<u4"), (len(CODES), 1))
    probes[:, len(before)] = CODES
    ids = np.from_dlpack(compiled.encode(probes.tobytes().decode("utf-32-le")).ids_dlpack)
    return ids, np.diff(np.flatnonzero(ids == compiled.token_to_id(_END)), prepend=-1) - 1
