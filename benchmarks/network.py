"""The paper's network, against PyTorch and the original."""

import math
import shlex
from argparse import Namespace

from benchmarks.inputs import first_sentences, paper_config, paper_model, sentences, written
from benchmarks.measure import MLTAGGER, PEERS, Command, Figures, in_turn, print_table, probe, shown

# The sentences are repeated to this size for tagging. No work is shared between batches.
_TAGGED_TOKENS = 100_000


def benchmark(given: Namespace) -> None:
    data, model = first_sentences(given, given.sentences), paper_model(given)
    blocks = sentences(data)
    tokens = sum(block.count("\n") + 1 for block in blocks)
    many = written("many.tsv", blocks * math.ceil(_TAGGED_TOKENS / tokens), "\n\n")
    config = paper_config("both.conf", epochs=2, path_train=data, path_test=data)
    commands: dict[str, Command] = {
        "random": [*MLTAGGER, "train", config],
        "attention": probe("python_api", model, many),
        "backprop": probe("python_api", model, many, "backprop"),
    }
    if given.peer_python:
        commands["PyTorch"] = [given.peer_python, PEERS / "torch_network.py", data]
    if given.original:
        commands["The original"] = [*shlex.split(given.original), config]
    figures = in_turn(commands, given.repeats)
    for printed in figures.values():
        for rate, key in _RATES.items():
            if key in printed:
                printed[rate] = tokens / printed[key]
    peers = {name: figures[name] for name in list(commands)[3:]}
    print_table(
        f"The paper's network on {len(blocks):,} sentences ({tokens:,} tokens)",
        ["", "mltagger", *peers],
        (_row(title, figures[name], key, peers, name != "backprop") for title, name, key in _ROWS),
    )


_RATES = {
    "train_tokens_per_s": "train_time",
    "cold_train_tokens_per_s": "first_train_time",
    "tag_tokens_per_s": "test0_time",
}
_ROWS = [
    ("Training, the paper's random batches, tokens/s", "random", "train_tokens_per_s"),
    ("The same, first epoch", "random", "cold_train_tokens_per_s"),
    ("Tagging, tokens/s", "attention", "tag_tokens_per_s"),
    ("The same, first call", "attention", "cold_tokens_per_s"),
    ("Tagging by `backprop`, tokens/s", "backprop", "tag_tokens_per_s"),
    ("One sentence, ms", "attention", "one_sentence_ms"),
    ("Peak memory in training, MiB", "random", "peak_mb"),
]


def _row(
    title: str, ours: Figures, key: str, peers: dict[str, Figures], alike: bool
) -> list[object]:
    """Each peer's figure, and how many times better ours is."""
    sign = 1 if key.endswith("per_s") else -1
    cells = [
        f"{shown(float(peer[key]))} ({(ours[key] / peer[key]) ** sign:.1f}×)"
        if alike and key in peer
        else None
        for peer in peers.values()
    ]
    return [title, ours[key], *cells]
