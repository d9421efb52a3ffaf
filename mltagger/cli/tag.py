import importlib
import io
import sys
from dataclasses import dataclass

import mltagger
from mltagger.cli.arguments import MODEL_KEYS, READ_KEYS, Arguments, Command
from mltagger.console import printable, say
from mltagger.system.runtime import tune_process
from mltagger.core.settings import setting

# The module in `report` whose `write` turns a `Tagging` into pieces of text.
_WRITERS = {
    "conll": "conll",
    "jsonl": "jsonl",
    "csv": "spreadsheet",
    "html": "page",
    "color": "terminal",
}


@dataclass(frozen=True)
class Options:
    output_format: str | None = setting(
        None,
        "If blank: conll for a column file; otherwise color on a terminal and jsonl elsewhere.",
        choices=tuple(_WRITERS),
    )
    also: str | None = setting(None, "A further model to show beside the first. May be repeated.")


COMMAND = Command("MODEL [FILE]", Options, (*MODEL_KEYS, *READ_KEYS), repeatable=("also",))


def run(arguments: Arguments) -> None:
    from mltagger.report.tagging import Tagging

    tune_process()
    model, file = arguments.operands
    # The rest, such as `--method`, are the first model's alone, so it can stand beside itself.
    shared = arguments.given(("threshold", "backprop_deviations"))
    models = [(model, mltagger.load(model, **arguments.given(MODEL_KEYS)))]
    models += [(path, mltagger.load(path, **shared)) for path in arguments.options.also or ()]
    tagging = Tagging(models, file or "-", arguments.given(READ_KEYS))
    if not tagging.source.typed:
        say(f"Reading {tagging.source}")

    on_terminal = sys.stdout.isatty()
    usual = "conll" if tagging.source.has_columns else "color" if on_terminal else "jsonl"
    format = arguments.options.output_format or usual
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    for piece in importlib.import_module(f"mltagger.report.{_WRITERS[format]}").write(tagging):
        # `color` has spelled out the user's control characters, and added its own.
        raw = not on_terminal or format == "color"
        sys.stdout.write(piece if raw else printable(piece.replace("\r\n", "\n")))
        sys.stdout.flush()
