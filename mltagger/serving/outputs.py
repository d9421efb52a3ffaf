"""The graph's side of `Tagged`. Serving's row format needs the records first in every output."""

import tensorflow as tf

from mltagger.core.labels import Labels
from mltagger.core.scores import Scores, applying, choose_texts, choose_words
from mltagger.layers.segments import Segments
from mltagger.layers.tensor_ops import TENSORFLOW

type Outputs = dict[str, tf.Tensor]


def word_outputs(scores: Scores, labels: Labels, threshold: float) -> Outputs:
    """One row for each token."""
    choice = choose_words(scores, labels, threshold, TENSORFLOW)
    return {"labels": tf.gather(tf.constant(labels.tags), choice.ids), "scores": choice.scores}


def text_outputs(texts: tf.Tensor, labels: Labels, lengths: tf.Tensor) -> Outputs:
    """An empty record scores 0, and has no label."""
    full, names = lengths > 0, tf.constant(labels.names)
    texts = tf.ensure_shape(tf.where(full[:, None], texts, 0.0), [None, len(labels.names)])
    choice = choose_texts(texts, labels, TENSORFLOW)
    label = tf.gather(tf.constant([labels.none or "", *labels.names]), choice.ids)
    applies = applying(texts, labels, TENSORFLOW) & full[:, None]
    most = tf.maximum(tf.reduce_max(tf.reduce_sum(tf.cast(applies, tf.int32), axis=1)), 0)
    strongest = tf.math.top_k(tf.where(applies, texts, -1.0), most)
    return {
        "label": tf.where(full, label, ""),
        "score": choice.scores,
        "label_names": tf.tile(names[None], [tf.size(lengths), 1]),
        "label_scores": texts,
        "text_labels": tf.where(strongest.values >= 0, tf.gather(names, strongest.indices), ""),
    }


def padded(flat: Outputs, segments: Segments) -> Outputs:
    """From `[tokens, ...]` to `[records, longest, ...]`, padded with 0 or the empty string."""
    cells = tf.stack([segments.ids, segments.positions], axis=1)
    grid = tf.scatter_nd(cells, segments.rows + 1, [segments.count, segments.longest])

    def lay_out(values: tf.Tensor) -> tf.Tensor:
        padding = tf.zeros(tf.concat([[1], tf.shape(values)[1:]], 0), values.dtype)
        return tf.gather(tf.concat([padding, values], 0), grid)

    return {name: lay_out(values) for name, values in flat.items()}
