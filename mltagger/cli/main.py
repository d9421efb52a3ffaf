"""Choosing the command, and turning what goes wrong into one message."""

import difflib
import importlib
import io
import sys
from typing import NoReturn

from mltagger.cli.arguments import UsageError
from mltagger.cli.console import discard, say, showing_log
from mltagger.core.errors import UserError

_COMMANDS = {
    "train": "Train a model on labelled sentences",
    "tag": "Label the words of new text",
    "phrases": "List the phrases behind each label",
    "evaluate": "Score a model on a labelled file",
    "score": "Score a file of gold and predicted tags",
    "inspect": "Show what is read from a data file, and what looks wrong",
    "prepare": "Write a known corpus as train.tsv, dev.tsv and test.tsv",
    "compare": "Train the paper's systems over several seeds, and print its table",
    "distil": "Train a small, fast model on a model's scores",
    "export": "Write a SavedModel for TF Serving",
}


def main(argv: list[str] | None = None) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = 0
    try:
        _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:
        discard(sys.stdout)
    except (UserError, OSError) as error:
        say(f"Error: {error}")
        status = 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        say("Interrupted.")
        status = 130
    sys.exit(status)


def _dispatch(argv: list[str]) -> None:
    name = argv[0] if argv else "--help"
    if name in ("--help", "-h", "help"):
        print("Train on labelled sentences, get labelled words.\n\nUsage: mltagger COMMAND ...\n")
        print(*(f"  {command:10}{text}" for command, text in _COMMANDS.items()), sep="\n")
        print("\nmltagger COMMAND --help lists a command's flags.")
    elif name == "--version":
        print("mltagger", importlib.import_module("importlib.metadata").version("mltagger"))
    elif name not in _COMMANDS:
        nearest = difflib.get_close_matches(name, _COMMANDS, n=1, cutoff=0)[0]
        raise UsageError(f"There is no command {name!r}. Did you mean {nearest!r}?")
    else:
        module = importlib.import_module(f"mltagger.cli.{name}")
        if {"--help", "-h", "--helpfull"} & set(argv):
            print(module.COMMAND.help(name, _COMMANDS[name]))
        else:
            arguments = module.COMMAND.parse(name, argv[1:])
            with showing_log(arguments.voice.verbose, arguments.voice.quiet):
                module.run(arguments)
