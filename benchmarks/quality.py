"""`python -m benchmarks.quality TRAIN TEST`: test results of the defaults, on draws from TRAIN.

Prints a JSON object for each run.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

import mltagger
from mltagger.analysis.teaching import teaching_order
from mltagger.core.record import Record
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings
from mltagger.system.runtime import tune_process
from mltagger.workflows.records import read_labelled

_KEYS = ("tok_0_f", "char_f", "tok_auprc", "sent_accuracy", "sent_micro_f", "sent_macro_f")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("train")
    add("test")
    add("--sizes", type=int, nargs="+", default=[1000])
    add("--draws", type=int, default=5)
    add("--pool", type=int, default=3000, help="draw from so many texts, to bound the encoding")
    add("--corrected", type=int, default=0, help="give the gold words of so many texts")
    add("--order", choices=["marked", "random", "review"], default="marked", help="and of which")
    add("--vectors", action="store_true", help="add the baseline on sentence vectors")
    add("--encoder_layers", type=int)
    add("--default_label", default="O")
    add("--feature_cache", default="features")
    return parser.parse_args()


def _train(records: list[Record], given: argparse.Namespace, **more: object) -> mltagger.Tagger:
    keys = "default_label", "feature_cache", "encoder_layers"
    settings = {key: getattr(given, key) for key in keys} | more
    with tempfile.TemporaryDirectory() as folder:
        return mltagger.train(records, output_dir=folder, **settings)


def _corrections(train: list[Record], given: argparse.Namespace) -> list[Record]:
    if given.order == "marked":
        train = [record for record in train if set(record.tags or ()) - {given.default_label}]
    elif given.order == "review":
        train = [train[index] for index in teaching_order(_train(train, given).tag(train))]
    return train[: given.corrected]


def main() -> None:
    given = _arguments()
    tune_process()
    pool, test = (
        read_labelled(path, Reading(ReadSettings(), labelled=True), ())[0]
        for path in (given.train, given.test)
    )
    random.Random(1).shuffle(pool)
    del pool[given.pool :]
    for size in given.sizes:
        for draw in range(given.draws if size < len(pool) else 1):
            train = random.Random(draw).sample(pool, min(size, len(pool)))
            more = {"corrections": _corrections(train, given)} if given.corrected else {}
            tagger = _train(train, given, test=test, **more)
            keys = (f"test0_{kind}{key}" for kind in ("", "baseline_") for key in _KEYS)
            results = {
                key[6:]: tagger.run_results[key] for key in keys if key in tagger.run_results
            }
            if given.vectors:
                from benchmarks.sentence_vectors import results_of  # It imports TensorFlow.

                results |= results_of(train, test, tagger.labels, Path(given.feature_cache))
            run = {"size": len(train), "draw": draw, "layers": tagger.model.groups[-1][-1]}
            run["leaves_early"] = "exit" in tagger.model.weights
            run["out_of_fold_accuracy"] = tagger.run_results.get("dev_sent_accuracy")
            print(json.dumps(run | results), flush=True)


if __name__ == "__main__":
    main()
