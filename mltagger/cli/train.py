from dataclasses import dataclass

import mltagger
from mltagger.cli.arguments import Arguments, Command
from mltagger.core.settings import setting
from mltagger.system.log import log
from mltagger.system.runtime import tune_process
from mltagger.workflows.settings import all_fields


@dataclass(frozen=True)
class Options:
    resume: bool = setting(False, "Go on from the last finished epoch of an unfinished run.")


COMMAND = Command("[CONFIG]", Options, tuple(all_fields()))


def run(arguments: Arguments) -> None:
    (config,) = arguments.operands
    tune_process()
    try:
        mltagger.train(config, resume=arguments.options.resume, **arguments.settings)
    except KeyboardInterrupt, OSError:
        log.info("To go on from the last finished epoch, give the same command with --resume.")
        raise
