from dataclasses import dataclass

import mltagger
from mltagger.cli.arguments import MODEL_KEYS, READ_KEYS, Arguments, Command
from mltagger.cli.console import print_results
from mltagger.core.settings import setting
from mltagger.evaluation.counts import prefixed
from mltagger.evaluation.headlines import headline
from mltagger.system.log import log
from mltagger.system.runtime import tune_process


@dataclass(frozen=True)
class Options:
    json: bool = setting(False, "Print one JSON object.")
    faithfulness: bool = setting(False, "Also measure how much the flagged words matter.")


COMMAND = Command("MODEL FILE", Options, (*MODEL_KEYS, *READ_KEYS, "ignore_labels"))


def run(arguments: Arguments) -> None:
    tune_process()
    model, file = arguments.operands
    tagger = mltagger.load(model, **arguments.given(MODEL_KEYS))
    given = arguments.given((*READ_KEYS, "ignore_labels"))
    scores = tagger.evaluate(file, faithfulness=arguments.options.faithfulness, **given)
    results = prefixed("test0", scores)
    print_results(results, as_json=arguments.options.json)
    log.info(f"On {file}: {headline(results, 'test0', tagger.labels.kind)}.")
