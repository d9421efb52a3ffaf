from dataclasses import dataclass

import mltagger
from mltagger.cli.arguments import MODEL_KEYS, READ_KEYS, Arguments, Command
from mltagger.console import print_results
from mltagger.system.runtime import tune_process
from mltagger.core.settings import setting


@dataclass(frozen=True)
class Options:
    json: bool = setting(False, "Print one JSON object.")


COMMAND = Command("MODEL FILE", Options, (*MODEL_KEYS, *READ_KEYS))


def run(arguments: Arguments) -> None:
    from mltagger.evaluation.counts import prefixed

    tune_process()
    model, file = arguments.operands
    tagger = mltagger.load(model, **arguments.given(MODEL_KEYS))
    results = tagger.evaluate(file, **arguments.given(READ_KEYS))
    print_results(prefixed("test0", results), as_json=arguments.options.json)
