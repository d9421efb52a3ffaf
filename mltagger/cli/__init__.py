"""The `mltagger` command. Each module here is one command, with a `COMMAND` and a `run`."""

import difflib
import importlib
import io
import os
import sys
from typing import NoReturn

from mltagger.console import say
from mltagger.core.errors import UserError

_COMMANDS = {
    "train": "Train a model on labelled sentences",
    "tag": "Label the words of new text",
    "evaluate": "Score a model on a labelled file",
    "score": "Score a file of gold and predicted tags",
    "inspect": "Show what is read from a data file, and what looks wrong",
    "prepare": "Write a known corpus as train.tsv, dev.tsv and test.tsv",
    "compare": "Train the paper's systems over several seeds, and print its table",
    "export": "Write a SavedModel for TF Serving",
    "phrases": "List noun or sentiment phrases, using a part-of-speech model",
}


def main(argv: list[str] | None = None) -> NoReturn:
    from mltagger.cli.arguments import UsageError

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = 0
    try:
        _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python would complain of the closed pipe once more when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UserError, OSError) as error:
        say(f"Error: {error}")
        status = 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        say("Interrupted.")
        status = 130
    sys.exit(status)


def _dispatch(argv: list[str]) -> None:
    from mltagger.cli.arguments import UsageError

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
        module = importlib.import_module(f"{__name__}.{name}")
        if {"--help", "-h", "--helpfull"} & set(argv):
            print(module.COMMAND.help(name, _COMMANDS[name]))
        else:
            module.run(module.COMMAND.parse(name, argv[1:]))
