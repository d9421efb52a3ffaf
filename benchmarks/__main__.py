import argparse
import contextlib
import importlib
import os
import tempfile
from pathlib import Path

from benchmarks.measure import MLTAGGER, run
from mltagger.methods import METHODS

PARTS = ("network", "start_up", "interfaces", "classic", "encoder", "reading")
PLAIN = [name for name, m in METHODS.items() if not (m.cross_fits or m.distilled)]


def absolute(path: str) -> Path:
    return Path(path).resolve(strict=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Prints Markdown.")
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--methods", nargs="+", choices=PLAIN, default=PLAIN, help="for `interfaces`")
    add("--repeats", type=int, default=3)
    add("--corpus", type=absolute, help="a folder from `mltagger prepare`; else the sample")
    add("--sentences", type=int, default=2000, help="how many of its sentences to train on")
    add("--texts", type=absolute, nargs="*", default=[], help="further inputs, a record a line")
    add("--labelled", type=absolute, nargs="*", default=[], help="further files for `reading`")
    add("--tags", type=absolute, nargs=2, help="training and test files with tags; else the corpus")
    add("--model", type=absolute, nargs=2, action="append", default=[], help="MODEL TEXTS")
    add("--onnx", type=Path, help="a folder that keeps the peer's encoder")
    add("--original", help="a command that takes a config, such as 'python /a/experiment.py'")
    add("--peer_python", type=Path, help="a Python that has the peers' libraries")
    given = parser.parse_args()
    given.peer_python = given.peer_python and given.peer_python.absolute()
    given.onnx = given.onnx.absolute() if given.onnx else Path("int8")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["MLTAGGER_CACHE"] = folder  # Text that was encoded before would cost nothing.
        if given.corpus is None:
            run([*MLTAGGER, "prepare", "sample", "sample"])
            given.corpus = absolute("sample")
        given.tags = given.tags or [given.corpus / "train.tsv", given.corpus / "test.tsv"]
        for part in given.parts:
            importlib.import_module(f"benchmarks.{part}").benchmark(given)


main()
