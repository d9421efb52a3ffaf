import functools
from collections.abc import Callable

import tensorflow as tf

from mltagger.core.scores import Scores
from mltagger.core.text import MAX_CHARACTERS, MAX_TOKENS
from mltagger.layers.segments import Segments
from mltagger.methods.model import Model
from mltagger.serving.outputs import Outputs, padded, text_outputs, word_outputs
from mltagger.serving.tokens import Tokens, split_at_tabs, tokenise

_MOST_SCORES = 10_000_000  # Of one output that has a column for each label: 40 MB.


class ServedModel(tf.Module):
    """What the SavedModel holds. Each signature takes `[records]` strings."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.graph = model.graph()
        self.pattern, self.threshold = model.tokeniser.pattern, model.settings.threshold
        self.labels = model.labels
        # Traced once, so that the signatures share one copy of the network.
        inputs = [tf.TensorSpec([None], tf.string), tf.TensorSpec([None], tf.int32)]
        score = tf.function(lambda *x: tuple(self.graph(*x)), autograph=False)
        self._score = score.get_concrete_function(*inputs)

    def signatures(self) -> dict[str, tf.types.experimental.ConcreteFunction]:
        functions: dict[str, tuple[Callable, str]] = {"serving_default": (self._text, "text")}
        functions["tokens"] = self._tokens, "tokens"
        if self.labels.flags_words and not self.labels.is_binary:
            functions["word_scores"] = functools.partial(self._text, by_label=True), "text"
        return {
            name: tf.function(function, autograph=False).get_concrete_function(
                tf.TensorSpec([None], tf.string, input_name)
            )
            for name, (function, input_name) in functions.items()
        }

    def _text(self, text: tf.Tensor, by_label: bool = False) -> Outputs:
        return self._tag(tokenise(_readable(text), self.pattern), tf.size(text), by_label)

    def _tokens(self, tokens: tf.Tensor) -> Outputs:
        return self._tag(split_at_tabs(_readable(tokens)), tf.size(tokens), by_label=False)

    def _tag(self, tokens: Tokens, records: tf.Tensor, by_label: bool) -> Outputs:
        ones = tf.ones_like(tokens.records)
        lengths = tf.math.unsorted_segment_sum(ones, tokens.records, records)
        with tf.control_dependencies(self._limits(lengths, by_label)):
            strings, segments = tf.identity(tokens.strings), Segments(tf.identity(lengths))
        scores = Scores(*self._score(strings, segments.lengths))
        flat = {"tokens": strings, **tokens.offsets}
        flat |= word_outputs(scores, self.labels, self.threshold)
        outputs = padded(flat | ({"word_scores": scores.words} if by_label else {}), segments)
        if scores.texts is not None:
            outputs |= text_outputs(scores.texts, self.labels, lengths)
        return outputs | {"lengths": lengths}

    def _limits(self, lengths: tf.Tensor, by_label: bool) -> list[tf.Operation]:
        lengths = tf.cast(lengths, tf.int64)
        records = tf.size(lengths, tf.int64)
        cells = records * tf.maximum(tf.reduce_max(lengths), 1)
        limits = [_limit(cells, MAX_TOKENS, "its records times the tokens of the longest")]
        if most := getattr(self.graph, "max_tokens", None):
            limits.append(_limit(tf.reduce_sum(lengths), most, "its tokens"))
        if self.labels.flags_words:
            rows = (cells, "tokens, with padding,") if by_label else (records, "records")
            limits.append(_limit(rows[0], _MOST_SCORES // len(self.labels.names), f"its {rows[1]}"))
        return limits


def _readable(texts: tf.Tensor) -> tf.Tensor:
    """Bytes that are not UTF-8 become U+FFFD."""
    size = tf.reduce_sum(tf.cast(tf.strings.length(texts, unit="UTF8_CHAR"), tf.int64))
    with tf.control_dependencies([_limit(size, MAX_CHARACTERS, "its characters")]):
        return tf.strings.unicode_transcode(tf.identity(texts), "UTF-8", "UTF-8", errors="replace")


def _limit(size: tf.Tensor, most: int, measure: str) -> tf.Operation:
    message = f"The request is too large: {measure} may number {most:,}. Split it. It has"
    return tf.raw_ops.Assert(condition=size <= most, data=[message, size])
