"""Whole processes that do next to nothing."""

import sys
from argparse import Namespace

from benchmarks.inputs import paper_model, test_texts, written
from benchmarks.measure import MLTAGGER, in_turn, print_table


def benchmark(given: Namespace) -> None:
    one, scored = written("one.txt", test_texts(given)[:1]), written("tags.tsv", ["a\tB-X\tB-X"])
    commands = {
        "`import tensorflow`": [sys.executable, "-c", "import tensorflow"],
        "`tag`, one sentence": [*MLTAGGER, "tag", paper_model(given), one],
        "`--help`": [*MLTAGGER, "train", "--help"],
        "`score`": [*MLTAGGER, "score", scored],
    }
    wrong = {"A config error": [*MLTAGGER, "train", written("wrong.conf", ["[config]", "epoch=1"])]}
    repeats = 3 * given.repeats
    figures = in_turn(commands, repeats) | in_turn(wrong, repeats, status=1)
    rows = ([name, each["seconds"], each["peak_mb"]] for name, each in figures.items())
    print_table("Start-up", ["", "Seconds", "MiB"], rows)
