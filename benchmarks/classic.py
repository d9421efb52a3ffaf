"""`hmm` against NLTK, and `crf` against python-crfsuite."""

from argparse import Namespace

from benchmarks.measure import MLTAGGER, PEERS, Command, in_turn, print_table, probe

_KEYS = ("seconds", "accuracy", "tag_tokens_per_s", "one_sentence_ms", "peak_mb")


def benchmark(given: Namespace) -> None:
    train, test = given.tags
    with train.open(encoding="utf-8") as file:
        columns = 2 if train.suffix == ".conllu" else len(file.readline().split())
    features = ",".join(map(str, range(2, columns)))
    commands: dict[str, Command] = {}
    for method in ("hmm", "crf"):
        flags = [f"--path_train={train}", f"--path_test={test}"]
        flags += [f"--feature_columns={features}"] * (method == "crf")
        commands[method] = [*MLTAGGER, "train", f"--method={method}", *flags, f"--save={method}"]
        commands[f"{method} loaded"] = probe("python_api", method, test)
    if given.peer_python:
        commands["NLTK's HMM"] = [given.peer_python, PEERS / "nltk_hmm.py", train, test]
        crfsuite = [given.peer_python, PEERS / "crfsuite_tagger.py", train, test]
        commands["CRFsuite, L-BFGS"] = crfsuite
        commands["CRFsuite, averaged perceptron"] = [*crfsuite, "ap"]
    figures = in_turn(commands, given.repeats)
    for method in ("hmm", "crf"):
        trained = figures[method] | {"accuracy": figures[method]["test0_tok_accuracy"]}
        figures[method] = figures.pop(f"{method} loaded") | trained
    for each in figures.values():
        each["accuracy"] *= 100
    print_table(
        f"Supervised taggers on {train.name}",
        ["", "Train and test, s", "Accuracy", "Tagging, tokens/s", "One sentence, ms", "MiB"],
        ([name, *(each[key] for key in _KEYS)] for name, each in figures.items()),
    )
