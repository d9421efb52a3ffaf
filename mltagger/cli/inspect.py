from dataclasses import dataclass

from mltagger.cli.arguments import READ_KEYS, Arguments, Command
from mltagger.cli.console import print_results
from mltagger.core.label_kinds import LabelSettings
from mltagger.core.settings import setting
from mltagger.formats.settings import ReadSettings
from mltagger.system.log import log
from mltagger.workflows.inspect import Inspection


@dataclass(frozen=True)
class Options:
    json: bool = setting(False, "Print one JSON object for each file.")


COMMAND = Command("FILE [FILE] [FILE]", Options, (*READ_KEYS, *LabelSettings.fields()))


def run(arguments: Arguments) -> None:
    reading = ReadSettings.of(**arguments.given(READ_KEYS))
    labels = LabelSettings.of(**arguments.given(LabelSettings.fields()))
    as_json = arguments.options.json
    earlier: list[Inspection] = []
    for file in filter(None, arguments.operands):
        inspection = Inspection(file, reading, labels, earlier)
        if earlier and not as_json:
            print()
        print_results(inspection.facts if as_json else inspection.readable(), as_json)
        for warning in inspection.warnings:
            log.warning(f"{inspection.name}: {warning}")
        earlier.append(inspection)
