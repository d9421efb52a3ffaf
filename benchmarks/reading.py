"""Reading labelled files, as training does."""

from argparse import Namespace

from benchmarks.measure import in_turn, print_table, probe


def benchmark(given: Namespace) -> None:
    files = [given.corpus / "train.tsv", *given.labelled]
    commands = {f"{file.parent.name}/{file.name}": probe("reader", file) for file in files}
    figures = in_turn(commands, given.repeats)
    rows = ([name, each["tokens"], each["tokens_per_s"]] for name, each in figures.items())
    print_table("Reading", ["", "Tokens", "Tokens/s"], rows)
