"""`python -m benchmarks.quality TRAIN TEST`: test results of the defaults, on draws from TRAIN.

Prints a JSON object for each run.
"""

import argparse
import json
import random
import tempfile

import mltagger
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings
from mltagger.system.runtime import tune_process
from mltagger.workflows.records import read_labelled

_KEYS = ("tok_0_f", "char_f", "tok_auprc", "sent_accuracy", "sent_micro_f", "sent_macro_f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("train")
    add("test")
    add("--sizes", type=int, nargs="+", default=[1000])
    add("--draws", type=int, default=5)
    add("--pool", type=int, default=3000, help="draw from so many texts, to bound the encoding")
    add("--corrected", type=int, default=0, help="give the gold words of so many labelled texts")
    add("--encoder_layers", type=int)
    add("--default_label", default="O")
    add("--feature_cache", default="features")
    given = parser.parse_args()
    tune_process()
    pool, test = (
        read_labelled(path, Reading(ReadSettings(), labelled=True), ())[0]
        for path in (given.train, given.test)
    )
    random.Random(1).shuffle(pool)
    del pool[given.pool :]
    settings = {"default_label": given.default_label, "feature_cache": given.feature_cache}
    settings["encoder_layers"] = given.encoder_layers
    for size in given.sizes:
        for draw in range(given.draws if size < len(pool) else 1):
            train = random.Random(draw).sample(pool, size)
            marked = [r for r in train if set(r.tags or ()) - {given.default_label}]
            if given.corrected:
                settings["corrections"] = marked[: given.corrected]
            with tempfile.TemporaryDirectory() as folder:
                tagger = mltagger.train(train, test=test, output_dir=folder, **settings)
            keys = (f"test0_{kind}{key}" for kind in ("", "baseline_") for key in _KEYS)
            results = {
                key[6:]: tagger.run_results[key] for key in keys if key in tagger.run_results
            }
            layers = tagger.model.groups[-1][-1]
            print(json.dumps({"size": size, "draw": draw, "layers": layers} | results), flush=True)


if __name__ == "__main__":
    main()
