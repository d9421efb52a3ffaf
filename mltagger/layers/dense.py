from typing import Any

import keras


def linear_layer(units: int, initializer: Any, name: str) -> keras.Layer:
    return keras.layers.Dense(units, kernel_initializer=initializer, name=name)


def tanh_layer(units: int, initializer: Any, name: str) -> keras.Layer:
    """With 0 units there is no layer, and the input passes through."""
    if not units:
        return keras.layers.Identity(name=name)
    return keras.layers.Dense(units, "tanh", kernel_initializer=initializer, name=name)
