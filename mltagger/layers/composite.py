import keras


class Composite(keras.Layer):
    """A layer whose weights all lie in other layers, which make them at their own first call."""

    def build(self) -> None:
        """Without this, Keras would trace the whole layer once just to find its weights."""
