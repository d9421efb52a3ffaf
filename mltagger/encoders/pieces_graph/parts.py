"""The part of a graph for each part of a tokenizer.json, as `tokenizers` itself writes it."""

import base64
import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

import tensorflow as tf

from mltagger.core.errors import UserError
from mltagger.encoders.pieces_graph import units
from mltagger.encoders.pieces_graph.bpe import BytePairs
from mltagger.encoders.pieces_graph.normalisers import CharacterRules, Precompiled, bert_rules
from mltagger.encoders.pieces_graph.unigram import Unigram
from mltagger.encoders.pieces_graph.units import GPT2_PATTERN, SPACE, Cutter
from mltagger.encoders.pieces_graph.wordpiece import WordPiece

type Part = Mapping[str, Any]
type Rewrite = Callable[[tf.Tensor], tf.Tensor]

_BPE_EXTRAS = "dropout continuing_subword_prefix end_of_word_suffix byte_fallback ignore_merges"


def rewrites(part: Part | None) -> list[Rewrite]:
    """For a `normalizer` or a `piece_normalizer`."""
    match part:
        case None:
            return []
        case {"type": "Sequence", "normalizers": parts}:
            return [step for each in parts for step in rewrites(each)]
        case {"type": "BertNormalizer"}:
            return [CharacterRules(bert_rules(**{k: v for k, v in part.items() if k != "type"}))]
        case {"type": "Precompiled", "precompiled_charsmap": charsmap}:
            return [Precompiled(base64.b64decode(charsmap))]
        case {"type": "Replace", "pattern": {"String": old}, "content": new} if old:
            return [_replace(re.escape(old), new.replace("\\", r"\\"))]
        case {"type": "Replace", "pattern": {"Regex": {"pattern": " {2,}"}}, "content": " " | "▁"}:
            return [_replace(" {2,}", part["content"])]
        case {"type": "Strip", "strip_left": left, "strip_right": right}:
            sides = [f"^[{SPACE}]+"] * left + [f"[{SPACE}]+$"] * right
            return [_replace(side, "") for side in sides]
        case {"type": "PrefixSpace"}:
            return [_replace("^[^ ]", r" \0")]
        case {"type": "Metaspace", "replacement": "▁", "prepend": "always" | "first"}:
            prefix = _replace("^[^▁]", r"▁\0")
            if part["whitespace_match"] == "only_space":
                return [_replace(" ", "▁"), prefix]
            return [_replace(f"[{SPACE}]+$", ""), _replace(f"[{SPACE}]+▁?", "▁"), prefix]
    raise refusal("normaliser", part["type"])


def cutter(part: Any) -> Cutter:
    match part:
        case {"type": "BertPreTokenizer"}:
            return units.bert()
        case {"type": "Split", "pattern": {"String": "▁"}, "behavior": "MergedWithNext"} if (
            not part.get("invert")
        ):
            return units.metaspace
        case {"type": "Split", "pattern": {"Regex": {"pattern": pattern}}} if (
            pattern == GPT2_PATTERN and part.get("behavior", "Isolated") == "Isolated"
        ):
            return units.gpt2()
    raise refusal("pre-tokenizer", part["type"] if part else "None")


def model(part: Part) -> BytePairs | WordPiece | Unigram:
    match part:
        case {"type": "BPE", "byte_level": True}:
            if extras := [name for name in _BPE_EXTRAS.split() if part.get(name)]:
                raise refusal("model", f"BPE with {extras[0]}")
            return BytePairs(part)
        case {"type": "WordPiece"}:
            return WordPiece(part)
        case {"type": "Unigram", "byte_fallback": True}:
            raise refusal("model", "Unigram with byte_fallback")
        case {"type": "Unigram", "unk_id": int()}:
            return Unigram(part)
    raise refusal("model", part["type"])


def refusal(kind: str, name: str) -> UserError:
    return UserError(
        f"This model cannot be exported: its tokenizer has the {kind} {name}, which mltagger has "
        "no graph for. Tokenizers like those of RoBERTa, BERT and XLM-R export. Train with such "
        "an --encoder, or tag with `mltagger tag` or from Python."
    )


def _replace(pattern: str, rewrite: str) -> Rewrite:
    return functools.partial(tf.strings.regex_replace, pattern=pattern, rewrite=rewrite)
