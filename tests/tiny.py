"""A corpus and a network small enough to train in a moment."""

import random

import tiny_encoder

import mltagger
from mltagger.methods import METHODS

NETWORK = {
    "word_embedding_size": 8,
    "char_embedding_size": 4,
    "char_recurrent_size": 4,
    "char_hidden_layer_size": 4,
    "word_recurrent_size": 8,
    "whidden_layer_size": 8,
    "attention_evidence_size": 6,
    "hidden_layer_size": 6,
}
WORDS_ONLY = NETWORK | {"char_embedding_size": 0}  # Half the graph, and so half the tracing.

_PLAIN = "The the cell binds a protein in IL-2 café Ωμέγας 42 tissue . , İz 한국".split()  # noqa: SIM905
_CUES = ["may", "Perhaps"]


def sentences(count, seed=0):
    """Pairs of tokens and labels. Every other sentence holds one cue, labelled C."""
    draw, pairs = random.Random(seed), []
    for index in range(count):
        tokens = [
            *draw.choices(_PLAIN, k=draw.randint(1, 9)),
            f"rare{chr(97 + index % 26) * (index // 26 + 1)}",
        ]
        if index % 2:
            tokens.insert(draw.randrange(len(tokens)), draw.choice(_CUES))
        pairs.append((tokens, ["C" if token in _CUES else "O" for token in tokens]))
    return pairs


def moods(count, seed=0, words=(("good", "joy"), ("bad", "anger"), ("cell", "none"))):
    """Pairs of a text and its label, which one word in it decides."""
    draw = random.Random(seed)
    pairs = []
    for index in range(count):
        tokens, (word, label) = (
            draw.choices(_PLAIN, k=draw.randint(2, 8)),
            words[index % len(words)],
        )
        tokens.insert(draw.randrange(len(tokens)), word)
        pairs.append((" ".join(tokens), label))
    return pairs


def write(path, pairs):
    blocks = ("".join(f"{t}\t{x}\n" for t, x in zip(*pair, strict=True)) for pair in pairs)
    path.write_text("\n".join(blocks), encoding="utf-8")
    return path


def as_spans(pairs):
    return [(tokens, [x.replace("C", "B-CUE") for x in labels]) for tokens, labels in pairs]


def read_by(method, settings):
    return {key: value for key, value in settings.items() if METHODS[method].reads(key)}


def fit(method, pairs, folder, name, **more):
    """Trains any method in `folder / name`, with the smallest settings that it reads."""
    if not (encoder := folder / "encoder").exists():
        tiny_encoder.write(encoder, layers=1)
    more["output_dir"] = folder / name
    if METHODS[method].distilled:
        if not (folder / "teacher").exists():
            fit("pretrained", pairs, folder, "teacher")
        return mltagger.distil(
            folder / "teacher", [tokens for tokens, _ in pairs], epochs=2, **more
        )
    small = NETWORK | {"epochs": 2, "encoder": encoder, "encoder_bfloat16": False}
    return mltagger.train(pairs, method=method, **read_by(method, small) | more)
