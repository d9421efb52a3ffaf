"""Each method with no encoder, from raw text, through the command line, Python and its export."""

import functools
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks.inputs import first_sentences, paper_model, test_texts, written
from benchmarks.measure import MLTAGGER, in_turn, print_table, probe, run
from mltagger.methods import METHODS

# These get every input. The other methods get the test set.
_MAIN = ("attention", "backprop", "crf")
_HEADER = ["Method", "Input", "Tokens", "Command, s", "MiB", "Python, tokens/s", "One record, ms"]
_HEADER += ["SavedModel, tokens/s", "One record, ms", "99th percentile"]


def benchmark(given: Namespace) -> None:
    print_table("Every method, from raw text", _HEADER, _rows(given))


def _rows(given: Namespace) -> Iterator[list[object]]:
    test = test_texts(given)
    inputs = {"test set": test}
    inputs |= {path.stem: path.read_text("utf-8").splitlines() for path in given.texts}
    for method in given.methods:
        model = _model(given, method)
        for name, texts in list(inputs.items())[: None if method in _MAIN else 1]:
            file = written("input.txt", texts)
            commands = {
                "command": [*MLTAGGER, "tag", model, file, f"--method={method}"],
                "python": probe("python_api", model, file, method),
            }
            if METHODS[method].reads("word_recurrent_size"):
                commands["served"] = probe("saved_model", _export(model, method), file)
            command, python, *served = in_turn(commands, given.repeats).values()
            row = [method, name, f"{python['tokens']:,.0f}", command["seconds"], command["peak_mb"]]
            row += [python["tag_tokens_per_s"], python["one_sentence_ms"]]
            keys = "tag_tokens_per_s", "one_sentence_ms", "p99_ms"
            yield [*row, *(served[0][key] if served else None for key in keys)]


def _model(given: Namespace, method: str) -> Path:
    if METHODS[method].family == METHODS["attention"].family:
        return paper_model(given)
    data = given.tags[0] if METHODS[method].supervised else first_sentences(given, 200)
    flags = [f"--method={method}", f"--path_train={data}", f"--save={method}"]
    run([*MLTAGGER, "train", *flags, *["--epochs=1"] * METHODS[method].reads("epochs")])
    return Path(method)


@functools.cache
def _export(model: Path, method: str) -> Path:
    run([*MLTAGGER, "export", model, f"{method}-export", f"--method={method}"])
    return Path(f"{method}-export/1")
