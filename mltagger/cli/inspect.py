from dataclasses import dataclass

from mltagger.cli.arguments import READ_KEYS, Arguments, Command
from mltagger.console import print_results, warn
from mltagger.settings import Settings
from mltagger.core.settings import setting


@dataclass(frozen=True)
class Options:
    json: bool = setting(False, "Print one JSON object for each file.")


COMMAND = Command("FILE [FILE] [FILE]", Options, (*READ_KEYS, "default_label", "positive_label"))


def run(arguments: Arguments) -> None:
    from mltagger.inspection import Inspection

    settings, as_json = Settings.of(**arguments.settings), arguments.options.json
    earlier: list[Inspection] = []
    for file in filter(None, arguments.operands):
        inspection = Inspection(file, settings, earlier)
        if earlier and not as_json:
            print()
        print_results(inspection.facts if as_json else inspection.readable(), as_json)
        for warning in inspection.warnings:
            warn(f"{inspection.name}: {warning}")
        earlier.append(inspection)
