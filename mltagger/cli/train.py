from dataclasses import dataclass

import mltagger
from mltagger.cli.arguments import Arguments, Command
from mltagger.console import say
from mltagger.system.runtime import tune_process
from mltagger.settings import FIELDS
from mltagger.workflows.config_file import read_config
from mltagger.core.settings import setting


@dataclass(frozen=True)
class Options:
    resume: bool = setting(False, "Go on from the last finished epoch of an unfinished run.")


COMMAND = Command("[CONFIG]", Options, tuple(FIELDS))


def run(arguments: Arguments) -> None:
    (config,) = arguments.operands
    if config:
        read_config(config)  # A mistake shows before anything heavy is imported.
    tune_process()
    try:
        mltagger.train(config, resume=arguments.options.resume, **arguments.settings)
    except (KeyboardInterrupt, OSError):
        say("To go on from the last finished epoch, give the same command with --resume.")
        raise
