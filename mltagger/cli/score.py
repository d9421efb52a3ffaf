from dataclasses import dataclass

from mltagger.cli.arguments import Arguments, Command
from mltagger.cli.console import print_results
from mltagger.core.settings import setting
from mltagger.evaluation.tag_file import score_file
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings


@dataclass(frozen=True)
class Options:
    json: bool = setting(False, "Print one JSON object.")
    gold: str | None = setting(None, "A file whose last column has the gold tags that FILE lacks.")


COMMAND = Command("FILE", Options, ("encoding",))


def run(arguments: Arguments) -> None:
    reading = Reading(ReadSettings.of(**arguments.settings))
    results = score_file(arguments.operands[0], reading, arguments.options.gold)
    print_results(results, as_json=arguments.options.json)
