"""A random BERT in Hugging Face's files, so that tests download nothing."""

import json
import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, piece_normalizers, pre_tokenizers, processors

WIDTH, WINDOW = 16, 34
MARKS = processors.TemplateProcessing([{"ids": [2]}, {"seq": "A"}, {"ids": [3]}])


def word_pieces():
    letters = [prefix + c for c in string.ascii_lowercase for prefix in ("", "##")]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "may", "perhaps", "good", "bad", "_", *letters]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer, pieces


def unigram():
    """As XLM-RoBERTa's, for a little Chinese."""
    pieces = ["<pad>", "<unk>", "<s>", "</s>", "▁may", "可能", *"▁_.。可能许多人们来了"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=1))
    tokenizer.piece_normalizer = piece_normalizers.Metaspace()
    tokenizer.pre_tokenizer = pre_tokenizers.Split("▁", "merged_with_next")
    return tokenizer, pieces


def write(folder, seed=0, layers=3, vocabulary=word_pieces):
    folder.mkdir()
    tokenizer, pieces = vocabulary()
    tokenizer.post_processor = MARKS
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    config = {"model_type": "bert", "vocab_size": len(pieces), "num_hidden_layers": layers}
    config |= {"num_attention_heads": 2, "hidden_size": WIDTH, "intermediate_size": WIDTH}
    (folder / "config.json").write_text(json.dumps(config | {"max_position_embeddings": WINDOW}))

    rng, weights = np.random.default_rng(seed), {}
    tables = {"word": (len(pieces), 1), "position": (WINDOW, 0.1), "token_type": (2, 0.1)}
    for name, (rows, deviation) in tables.items():
        weights[f"embeddings.{name}_embeddings.weight"] = rng.normal(0, deviation, (rows, WIDTH))
    blocks = [f"encoder.layer.{index}" for index in range(layers)]
    parts = [f"attention.self.{name}" for name in ("query", "key", "value")]
    parts += ["attention.output.dense", "intermediate.dense", "output.dense"]
    for name in ["pooler.dense", *(f"{block}.{part}" for block in blocks for part in parts)]:
        weights[f"{name}.weight"] = rng.normal(0, 0.1, (WIDTH, WIDTH))
        weights[f"{name}.bias"] = rng.normal(0, 0.1, WIDTH)
    outputs = [f"{block}.{part}" for block in blocks for part in ("attention.output", "output")]
    for name in ["embeddings", *outputs]:
        weights[f"{name}.LayerNorm.weight"] = rng.normal(1, 0.1, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = rng.normal(0, 0.1, WIDTH)
    save_file({k: x.astype(np.float32) for k, x in weights.items()}, folder / "model.safetensors")
    return folder
