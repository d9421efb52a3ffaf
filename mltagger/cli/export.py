import mltagger
from mltagger.cli.arguments import MODEL_KEYS, Arguments, Command
from mltagger.system.runtime import tune_process

COMMAND = Command("MODEL DIR", settings=MODEL_KEYS)


def run(arguments: Arguments) -> None:
    tune_process()
    model, folder = arguments.operands
    print(mltagger.load(model, **arguments.settings).export(folder))
