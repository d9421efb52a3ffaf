from dataclasses import dataclass

import mltagger
from mltagger.cli.arguments import Arguments, Command
from mltagger.core.settings import setting
from mltagger.system.runtime import tune_process
from mltagger.workflows.settings import all_fields


@dataclass(frozen=True)
class Options:
    methods: str | None = setting(
        None, "Methods or the paper's system names, joined by commas; blank is the paper's five."
    )
    seeds: int = setting(5, "How many seeds, counting up from `random_seed`.", least=1)


COMMAND = Command("CONFIG", Options, [key for key in all_fields() if key not in ("method", "save")])


def run(arguments: Arguments) -> None:
    tune_process()
    (config,), options = arguments.operands, arguments.options
    print(mltagger.compare(config, options.methods, options.seeds, **arguments.settings), end="")
