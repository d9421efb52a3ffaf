"""The original's saved models: pickles of a dict, opened without running any of their code."""

import pickle
import re
from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mltagger.core.errors import UserError
from mltagger.core.labels import Labels
from mltagger.methods import METHODS, method_named
from mltagger.methods.lstm.settings import ClassifierSettings
from mltagger.methods.model import Model

# NumPy's helpers are taken from how it pickles today, since their modules are private.
_ALLOWED = {
    ("collections", "OrderedDict"): OrderedDict,
    ("builtins", "set"): set,
    ("__builtin__", "set"): set,
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    ("numpy.core.multiarray", "_reconstruct"): np.zeros(0).__reduce__()[0],
    ("numpy.core.multiarray", "scalar"): np.float32(0).__reduce__()[0],
}
_DIRECTIONS = {"fw": "forward", "bw": "backward", "joint": "joint"}
_LSTM = re.compile(r"(chars/)?bidirectional_rnn/(fw|bw)/lstm_cell/(?:w_(.)_diag|(\w+))")
_LANGUAGE_MODEL = re.compile(r"lmcost_(char|lstm)_\w+_(fw|bw|joint)/dense(_1)?/(\w+)")


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which no model holds")
        return _ALLOWED[module, name]


def _unpickle(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            stored = _Unpickler(file, encoding="latin1").load()
        return {key: stored[key] for key in ("config", "word2id", "char2id", "params")}
    except Exception as error:  # Bytes that are no pickle can raise nearly anything.
        raise UserError(
            f"{path} is not a model, or is a damaged one: {str(error)[:200]}. "
            "Name a model folder, a run, or a file that the original mltagger saved."
        ) from None


def is_original_model(path: Path) -> bool:
    try:
        return bool(_unpickle(path))
    except UserError:
        return False


def load_original(path: Path, changes: Mapping[str, object]) -> Model:
    """`changes` are settings that differ from the stored ones, such as `method` or `threshold`."""
    stored = _unpickle(path)
    config = stored["config"]
    has_attention = config.get("sentence_composition") != "last"
    settings = ClassifierSettings.among(
        {**config, "method": "attention" if has_attention else "backprop", "preload_vectors": None}
    ).replace(**changes)
    if method_named(settings.method).family != METHODS["attention"].family:
        raise UserError(f"The original's models cannot tag as {settings.method}.")
    none = str(config.get("default_label", "O"))
    labels = Labels("any", ("flagged",), none, negatives=(none,))
    model = METHODS[settings.method].new_model(settings, labels)
    words, chars = (sorted(stored[key], key=stored[key].get) for key in ("word2id", "char2id"))
    from mltagger.methods.lstm.vocabulary import Vocabulary  # It imports TensorFlow.

    model.start_from(
        Vocabulary(settings, words, chars), renamed_weights(stored["params"], settings)
    )
    model.zero_shot = not settings.word_objective_weight and "_tok_" not in settings.model_selector
    return model


def renamed_weights(
    params: Mapping[str, Any], settings: ClassifierSettings
) -> dict[str, np.ndarray]:
    """The original's variables under our names. Its optimiser's slots are left out."""
    # The original numbers its unnamed layers in the order that it makes them.
    unnamed = ["encoder/projection"] * bool(settings.whidden_layer_size) + ["head/hidden"]
    layers = {
        **dict(zip(("dense", "dense_1"), unnamed, strict=False)),
        "chars/dense": "encoder/words/char_hidden",
        "attention/dense": "attention/evidence",
        "attention/dense_1": "attention/logit",
        "output_ff": "head/logit",
    }
    weights = {}
    for key, value in params.items():
        name = key.removesuffix(":0")
        layer, _, part = name.rpartition("/")
        if name in ("word_embeddings", "chars/char_embeddings"):
            ours = f"encoder/words/{part}"
        elif match := _LSTM.fullmatch(name):
            lstm = "encoder/words/char_lstm" if match[1] else "encoder/word_lstm"
            ours = f"{lstm}/{_DIRECTIONS[match[2]]}/{match[4] or f'peephole_{match[3]}'}"
        elif part not in ("kernel", "bias"):
            continue
        elif match := _LANGUAGE_MODEL.search(name):
            dense = "logit" if match[3] else "hidden"
            ours = f"language_model_{match[1]}/{_DIRECTIONS[match[2]]}/{dense}/{part}"
        else:
            ours = f"{layers.get(layer, layer)}/{part}"
        weights[ours] = np.asarray(value, np.float32)
    return weights
