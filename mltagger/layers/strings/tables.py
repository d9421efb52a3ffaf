from collections.abc import Mapping
from typing import Any

import tensorflow as tf


def lookup_table(entries: Mapping[Any, Any], default: Any) -> tf.lookup.StaticHashTable:
    """Keys and values are strings or integers. The entries are stored in the graph itself."""
    keys, values = (
        tf.constant(column, tf.string if isinstance(column[0], str) else tf.int64)
        for column in (list(entries), list(entries.values()))
    )
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), default)


class CharacterMap(tf.Module):
    """Replaces single characters by strings, as `str.translate` does."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        super().__init__()
        self.table = lookup_table({" ": " ", **replacements}, "")  # A table cannot be empty.

    def __call__(self, strings: tf.Tensor) -> tf.Tensor:
        characters = tf.strings.unicode_split(strings, "UTF-8")
        replaced = self.table.lookup(characters.values)
        replaced = tf.where(replaced == "", characters.values, replaced)
        return tf.strings.unsorted_segment_join(
            replaced, characters.value_rowids(), tf.size(strings)
        )
