"""Trained `pretrained` and `student` models, against all of RoBERTa under ONNX Runtime."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import mltagger
from benchmarks.inputs import written
from benchmarks.measure import MLTAGGER, PEERS, Figures, in_turn, print_table, probe, run, shown
from mltagger.core.chunks import chunks
from mltagger.core.tokeniser import Tokeniser

_WORDS = {"pretrained": 4_000, "student": 100_000}
_HEADER = ["Model", "Interface", "Words/s", "One text, ms", "MiB"]


def benchmark(given: Namespace) -> None:
    if given.model:
        print_table("With an encoder; in brackets, times the peer", _HEADER, _rows(given))


def _rows(given: Namespace) -> Iterator[list[object]]:
    tokenise = Tokeniser()
    for number, (model, path) in enumerate(given.model):
        method = mltagger.load(model).settings.method
        texts = list(map(tokenise, filter(str.strip, path.read_text("utf-8").split("\n"))))
        ours, theirs = (next(chunks(texts, _WORDS[key])) for key in (method, "pretrained"))
        file = written("input.txt", [str(text.raw) for text in ours])
        run([*MLTAGGER, "export", model, f"export-{number}"])
        commands = {
            "Python": probe("python_api", model, file),
            "SavedModel": probe("saved_model", f"export-{number}/1", file, method),
            "Command line": [*MLTAGGER, "tag", model, file],
            "one line": [*MLTAGGER, "tag", model, written("one.txt", [str(ours[0].raw)])],
            "import": [sys.executable, "-c", "import tensorflow"],
        }
        if given.peer_python:
            words = written("words.txt", [" ".join(text.tokens) for text in theirs])
            commands["peer"] = [given.peer_python, PEERS / "onnx_encoder.py", given.onnx, words]
            run(commands["peer"][:-1])
        figures = in_turn(commands, given.repeats)
        yield from _described(f"{model.name} on {Path(path).stem}", figures)


def _described(name: str, figures: dict[str, Figures]) -> Iterator[list[object]]:
    peer, command = figures.get("peer"), figures["Command line"]
    command["tag_tokens_per_s"] = figures["Python"]["tokens"] / command["seconds"]
    for interface in ("Python", "SavedModel", "Command line"):
        own = figures[interface]
        rate, one = own["tag_tokens_per_s"], own.get("one_sentence_ms")
        cells = [shown(rate), shown(one)]
        if peer:
            cells[0] += f" ({rate / peer['words_per_s']:.1f}×)"
            cells[1] += f" ({peer['one_text_ms'] / one:.1f}×)" if one else ""
        if not one:
            start = figures["one line"]["seconds"] - figures["import"]["seconds"]
            cells[1] = f"`import tensorflow` {start:+.1f} s"
        yield [name, interface, *cells, own["peak_mb"]]
    if peer:
        yield [name, "The peer", peer["words_per_s"], peer["one_text_ms"], peer["peak_mb"]]
