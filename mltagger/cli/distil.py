from dataclasses import dataclass

import mltagger
from mltagger.cli.arguments import READ_KEYS, Arguments, Command
from mltagger.core.settings import setting
from mltagger.system.runtime import tune_process


@dataclass(frozen=True)
class Options:
    resume: bool = setting(False, "Go on from the last finished epoch of an unfinished run.")


COMMAND = Command("MODEL FILE", Options, ("output_dir", "epochs", "random_seed", *READ_KEYS))


def run(arguments: Arguments) -> None:
    tune_process()
    mltagger.distil(*arguments.operands, resume=arguments.options.resume, **arguments.settings)
