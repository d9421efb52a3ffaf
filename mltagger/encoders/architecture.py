"""What an encoder's config.json asks for, and how each family names its weights."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from mltagger.core.errors import UserError, listing

_BERT_PARTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "merge": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "output_norm": "output.LayerNorm",
}
_MPNET_PARTS = _BERT_PARTS | {
    "query": "attention.attn.q",
    "key": "attention.attn.k",
    "value": "attention.attn.v",
    "merge": "attention.attn.o",
    "attention_norm": "attention.LayerNorm",
}
_DISTILBERT_PARTS = {
    "query": "attention.q_lin",
    "key": "attention.k_lin",
    "value": "attention.v_lin",
    "merge": "attention.out_lin",
    "attention_norm": "sa_layer_norm",
    "widen": "ffn.lin1",
    "narrow": "ffn.lin2",
    "output_norm": "output_layer_norm",
}
_FAMILIES = {
    "bert": ("encoder", _BERT_PARTS),
    "distilbert": ("transformer", _DISTILBERT_PARTS),
    "mpnet": ("encoder", _MPNET_PARTS),
    "roberta": ("encoder", _BERT_PARTS),
    "xlm-roberta": ("encoder", _BERT_PARTS),
}
_DISTILBERT_KEYS = {
    "num_hidden_layers": "n_layers",
    "num_attention_heads": "n_heads",
    "hidden_size": "dim",
    "intermediate_size": "hidden_dim",
    "hidden_act": "activation",
}
_ACTIVATIONS = {
    "gelu": "gelu",
    "gelu_python": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_fast": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "relu": "relu",
    "silu": "silu",
    "swish": "silu",
}
# Keys that would change the arithmetic, with the one value of each that is implemented.
_ONLY = {
    "position_embedding_type": "absolute",
    "relative_attention_num_buckets": 32,
    "is_causal": False,
    "is_decoder": False,
    "add_cross_attention": False,
    "pruned_heads": {},
    "quantization_config": {},
    "auto_map": {},
}
_DEFAULT_EPSILON = 1e-12
_LEAST_POSITIONS = 4  # A piece, and the marks before and after it.


@dataclass(frozen=True)
class Architecture:
    """
    Attributes:
        depth, width: How many layers there are, and how many features each gives a piece.
        inner_width: The width of a layer's feed-forward part.
        positions: The rows of the position embeddings that a window uses.
        token_types: Whether the first token type's embedding is added to every piece.
    """

    family: str
    depth: int
    width: int
    inner_width: int
    heads: int
    positions: range
    token_types: bool
    activation: str
    epsilon: float

    @classmethod
    def of(cls, config: Mapping[str, Any], name: str) -> Self:
        """Reads the config of the encoder `name`, and refuses what is not implemented."""

        def refusal(key: str, wanted: str) -> UserError:
            found = f"{key}={config[key]!r}" if key in config else f"no {key}"
            return UserError(
                f"The encoder {name} has {found} in its config.json, and mltagger needs {wanted}. "
                "Choose another with --encoder."
            )

        def count(key: str, least: int = 1, default: int | None = None) -> int:
            value = config.get(key := keys.get(key, key), default)
            if type(value) is not int or value < least:
                raise refusal(key, f"a whole number of at least {least}")
            return value

        if (family := str(config.get("model_type"))) not in _FAMILIES:
            raise refusal("model_type", f"one of {listing(_FAMILIES)}")
        keys = _DISTILBERT_KEYS if family == "distilbert" else {}
        for key, only in _ONLY.items():
            if config.get(key) not in (None, only):
                raise refusal(key, repr(only) if only else "it unset")
        activation_key = keys.get("hidden_act", "hidden_act")
        if (activation := str(config.get(activation_key, "gelu"))) not in _ACTIVATIONS:
            raise refusal(activation_key, f"one of {listing(_ACTIVATIONS)}")
        epsilon = config.get("layer_norm_eps", _DEFAULT_EPSILON)
        if type(epsilon) not in (int, float) or not epsilon >= 0:
            raise refusal("layer_norm_eps", "a number of at least 0")
        width, heads = count("hidden_size"), count("num_attention_heads")
        if width % heads:
            key = keys.get("num_attention_heads", "num_attention_heads")
            raise refusal(key, f"a divisor of the width, {width}")

        first = 2 if family == "mpnet" else 0
        if family.endswith("roberta"):
            first = count("pad_token_id", least=0, default=1) + 1
        return cls(
            family=family,
            depth=count("num_hidden_layers"),
            width=width,
            inner_width=count("intermediate_size"),
            heads=heads,
            positions=range(first, count("max_position_embeddings", first + _LEAST_POSITIONS, 512)),
            token_types=family not in ("distilbert", "mpnet"),
            activation=_ACTIVATIONS[activation],
            # DistilBERT has no such key, and `transformers` ignores one.
            epsilon=_DEFAULT_EPSILON if family == "distilbert" else float(epsilon),
        )

    @property
    def openings(self) -> int:
        """How many opening marks a window needs.

        RoBERTa parks idle attention on the place after its mark, and what stands there loses nine
        tenths of its own features. A second mark takes that place, in the first word's stead.
        """
        return 2 if self.family == "roberta" else 1

    def legacy(self) -> Architecture:
        """As keras-hub computed it, whatever the config said, for models of formats 1 and 2."""
        is_roberta = self.family.endswith("roberta")
        return copy.replace(
            self,
            positions=range(2 if is_roberta else 0, self.positions.stop),
            token_types=self.token_types and self.family != "roberta",
            activation="gelu_tanh" if self.family == "bert" else "gelu",
            epsilon=1e-5 if is_roberta else 1e-12,
        )

    def weight_name(self, layer: int, part: str) -> str:
        """The checkpoint's name for a part, such as "query", of a layer counted from 0."""
        stack, parts = _FAMILIES[self.family]
        return f"{stack}.layer.{layer}.{parts[part]}"
