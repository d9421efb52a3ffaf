"""Records tiny random encoders and what `transformers` computes, for `test_families.py`.

Run it in an environment that has torch and transformers. These are from transformers 5.27.1.
"""

import json
from pathlib import Path

import torch
import transformers

# The words of `test_families.py`, in the vocabulary of `tiny_encoder`.
IDS = [[2, 4, 5, 6, 7, *[4, 6] * 8, 3]]
SIZES = {"vocab_size": 61, "max_position_embeddings": 34, "initializer_range": 0.5}
BERT = {"hidden_size": 8, "intermediate_size": 12, "num_hidden_layers": 2, "num_attention_heads": 2}
FAMILIES = {
    "bert": ("ForMaskedLM", BERT | {"hidden_act": "relu", "layer_norm_eps": 0.01}),
    "distilbert": (
        "ForTokenClassification",
        {"dim": 8, "hidden_dim": 12, "n_layers": 2, "n_heads": 2},
    ),
    "roberta": ("ForSequenceClassification", BERT | {"type_vocab_size": 1}),
    "xlm-roberta": ("", BERT | {"hidden_act": "gelu_new"}),
    "mpnet": ("", BERT),
}

torch.manual_seed(0)
for family, (task, sizes) in FAMILIES.items():
    config = transformers.AutoConfig.for_model(family, **SIZES, **sizes)
    model = getattr(transformers, f"AutoModel{task}").from_config(config).eval()
    with torch.no_grad():
        for weight in model.parameters():  # Biases and gains start as constants.
            weight += 0.1 * torch.randn_like(weight)
        states = model.base_model(torch.tensor(IDS)).last_hidden_state[0, 1:-1]
    folder = Path(__file__).parent / "encoders" / family
    model.save_pretrained(folder)
    (folder / "states.json").write_text(
        json.dumps(states.double().round(decimals=6).tolist()) + "\n"
    )
