from typing import TYPE_CHECKING

import tensorflow as tf

from mltagger.core.text import MAX_CHARACTERS, MAX_TOKENS
from mltagger.layers.segments import Segments
from mltagger.serving.text import TokenEncoder, Tokens, split_at_tabs, tokenise

if TYPE_CHECKING:
    from mltagger.methods.lstm.neural import NeuralTagger

Outputs = dict[str, tf.Tensor]


class ServedModel(tf.Module):
    """What the SavedModel holds. Each signature takes `[records]` strings."""

    def __init__(self, tagger: "NeuralTagger") -> None:
        super().__init__()
        with tf.device("CPU:0"):
            network = tagger.make_network(cudnn=False, initializer="zeros")
        network.assign(tagger.network.arrays())
        # Only TensorFlow's variables are tracked. Keras's wrappers would reload in Python, yet
        # leave Serving unable to find them.
        self.weights = [weight.value for weight in network.weights]
        self._predict = lambda batch: network(batch)
        self.encode = TokenEncoder(tagger.vocabulary)
        self.pattern, self.threshold = tagger.tokeniser.pattern, tagger.settings.threshold
        self.tags = tagger.tagset.tags

    def signatures(self) -> dict[str, tf.types.experimental.ConcreteFunction]:
        def traced(function: object, name: str) -> tf.types.experimental.ConcreteFunction:
            spec = tf.TensorSpec([None], tf.string, name)
            return tf.function(function, autograph=False).get_concrete_function(spec)

        return {
            "serving_default": traced(self._text, "text"),
            "tokens": traced(self._tokens, "tokens"),
        }

    def _text(self, text: tf.Tensor) -> Outputs:
        return self._tag(tokenise(_readable(text), self.pattern), tf.size(text))

    def _tokens(self, tokens: tf.Tensor) -> Outputs:
        return self._tag(split_at_tabs(_readable(tokens)), tf.size(tokens))

    def _tag(self, tokens: Tokens, records: tf.Tensor) -> Outputs:
        lengths = tf.math.unsorted_segment_sum(
            tf.ones_like(tokens.records), tokens.records, records
        )
        segments = Segments(lengths)
        cells = tf.cast(records, tf.int64) * tf.cast(tf.maximum(segments.longest, 1), tf.int64)
        strings = _limited(
            tokens.strings, cells, MAX_TOKENS, "its records times the tokens of the longest"
        )
        prediction = self._predict(self.encode(strings, lengths))
        tag_ids = prediction.tag_ids
        if tag_ids is None:
            tag_ids = tf.cast(prediction.scores >= self.threshold, tf.int32)
        flat = {"tokens": strings, "scores": prediction.scores, **tokens.offsets}
        flat["labels"] = tf.gather(tf.constant(self.tags), tag_ids)
        with tf.control_dependencies([strings]):
            shape = tf.stack([records, tf.identity(segments.longest)])
        cells = tf.stack([segments.ids, segments.positions], axis=1)
        # Cell 0 of each flat output is the padding.
        grid = tf.scatter_nd(cells, segments.rows + 1, shape)
        outputs = {
            name: tf.gather(tf.concat([tf.zeros([1], values.dtype), values], 0), grid)
            for name, values in flat.items()
        }
        if prediction.sentence_scores is not None:
            outputs["score"] = tf.where(lengths > 0, prediction.sentence_scores, 0.0)
        return outputs | {"lengths": lengths}


def _readable(texts: tf.Tensor) -> tf.Tensor:
    """Bytes that are not UTF-8 become U+FFFD."""
    size = tf.reduce_sum(tf.cast(tf.strings.length(texts, unit="UTF8_CHAR"), tf.int64))
    texts = _limited(texts, size, MAX_CHARACTERS, "its characters")
    return tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")


def _limited(value: tf.Tensor, size: tf.Tensor, most: int, measure: str) -> tf.Tensor:
    message = f"The request is too large: {measure} may number {most:,}. Split it. It has"
    with tf.control_dependencies([tf.raw_ops.Assert(condition=size <= most, data=[message, size])]):
        return tf.identity(value)
