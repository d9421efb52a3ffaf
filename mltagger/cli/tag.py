import io
import sys
from dataclasses import dataclass

from mltagger.cli.arguments import MODEL_KEYS, READ_KEYS, Arguments, Command, UsageError
from mltagger.core.errors import UserError, printable
from mltagger.core.settings import setting
from mltagger.formats.writers import WRITERS
from mltagger.system.runtime import tune_process


@dataclass(frozen=True)
class Options:
    output_format: str | None = setting(
        None,
        "If blank: conll for a column file; otherwise color on a terminal and jsonl elsewhere.",
        choices=tuple(WRITERS),
    )
    also: str | None = setting(None, "A further model to show beside the first. May be repeated.")
    sentences: int = setting(
        0, "In jsonl, give this many of each text's most telling sentences for a label.", least=0
    )


COMMAND = Command("MODEL [FILE]", Options, (*MODEL_KEYS, *READ_KEYS), repeatable=("also",))


def run(arguments: Arguments) -> None:
    from mltagger.storage.model import load_model
    from mltagger.workflows.tag import NamedModel, open_for, write_tagged

    options, (path, file_path) = arguments.options, arguments.operands
    if options.sentences and options.output_format not in (None, "jsonl"):
        raise UsageError("--sentences needs --output_format=jsonl.")
    tune_process()
    # The rest, such as `--method`, are the first model's alone, so it can stand beside itself.
    shared, own = arguments.given(("threshold", "backprop_deviations")), arguments.given(MODEL_KEYS)
    models = [NamedModel(path, load_model(path, **own), overridden="method" in own)]
    models += [NamedModel(other, load_model(other, **shared)) for other in options.also or ()]
    if options.sentences and not models[0].model.labels.flags_words:
        raise UserError("--sentences needs a model that flags words, and this one gives tags.")
    file = open_for([named.model for named in models], file_path or "-", arguments.given(READ_KEYS))

    on_terminal = sys.stdout.isatty()
    usual = "conll" if file.has_columns else "color" if on_terminal else "jsonl"
    format = "jsonl" if options.sentences else options.output_format or usual
    of_writer = {"sentences": options.sentences} if options.sentences else {}
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    for piece in write_tagged(models, file, format, **of_writer):
        # `color` has spelled out the user's control characters, and added its own.
        raw = not on_terminal or format == "color"
        sys.stdout.write(piece if raw else printable(piece.replace("\r\n", "\n")))
        sys.stdout.flush()
