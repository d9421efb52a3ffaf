"""A command's arguments, parsed by absl from the same declarations as the settings."""

import dataclasses
import difflib
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from absl import flags

from mltagger.core.errors import UserError
from mltagger.core.settings import Settings, expected, kind_of, parse, rule_of, setting
from mltagger.formats.settings import ReadSettings
from mltagger.methods import readers_of
from mltagger.workflows.settings import all_fields

READ_KEYS = tuple(ReadSettings.fields())
MODEL_KEYS = ("method", "threshold", "backprop_deviations", "encoder", "encoder_bfloat16")


class UsageError(UserError):
    """A mistake in the command line itself."""


@dataclasses.dataclass(frozen=True)
class NoOptions:
    pass


@dataclasses.dataclass(frozen=True)
class Voice(Settings):
    verbose: bool = setting(False, "Show training's `key: value` lines on a terminal too.")
    quiet: bool = setting(False, "Show no message but an error.")


@dataclasses.dataclass(frozen=True)
class Arguments:
    """
    Attributes:
        operands: One for each name in the usage; None for an optional one that was left out.
        options: The command's own flags.
        settings: Only the settings that were given.
    """

    operands: list[Any]
    options: Any
    settings: dict[str, Any]
    voice: Voice

    def given(self, keys: Iterable[str]) -> dict[str, Any]:
        return {key: self.settings[key] for key in keys if key in self.settings}


@dataclasses.dataclass(frozen=True)
class Command:
    """
    Attributes:
        usage: The operands, optional ones in brackets: `MODEL [FILE]`.
        options: A dataclass whose fields are declared with `setting`.
        settings: The keys of the settings that the command takes as flags.
        repeatable: Options that may be given several times, and come as a list.
    """

    usage: str
    options: type = NoOptions
    settings: Sequence[str] = ()
    repeatable: Sequence[str] = ()

    @property
    def _fields(self) -> dict[str, dataclasses.Field]:
        own = {field.name: field for field in dataclasses.fields(self.options)}
        declared = all_fields()
        return own | {key: declared[key] for key in self.settings} | Voice.fields()

    def parse(self, name: str, argv: Sequence[str]) -> Arguments:
        fields, values = self._fields, flags.FlagValues()
        for key, field in fields.items():
            define: Any = flags.DEFINE_boolean if kind_of(field) is bool else flags.DEFINE_string
            define = flags.DEFINE_multi_string if key in self.repeatable else define
            define(key, None, rule_of(field).help, flag_values=values, module_name=name)
        try:
            operands: list[Any] = values([name, *argv])[1:]
        except flags.UnrecognizedFlagError as error:
            nearest = difflib.get_close_matches(error.flagname, fields, n=1, cutoff=0)[0]
            raise UsageError(
                f"mltagger {name} has no flag --{error.flagname}. Did you mean --{nearest}?"
            ) from None
        except flags.Error as error:
            raise UsageError(str(error)) from None
        wanted = self.usage.split()
        if not sum(word[0] != "[" for word in wanted) <= len(operands) <= len(wanted):
            raise UsageError(f"Usage: mltagger {name} {self.usage} [--key=value ...]")
        given: dict[str, Any] = {
            key: values[key].value if key in self.repeatable else parse(field, values[key].value)
            for key, field in fields.items()
            if values[key].present
        }
        settings = {key: given.pop(key) for key in self.settings if key in given}
        voice = Voice(**{key: given.pop(key) for key in Voice.fields() if key in given})
        operands += [None] * (len(wanted) - len(operands))
        return Arguments(operands, self.options(**given), settings, voice)

    def help(self, name: str, summary: str) -> str:
        lines = [f"{summary}.", "", f"Usage: mltagger {name} {self.usage} [--key=value ...]", ""]
        for key, field in self._fields.items():
            inherited = key in MODEL_KEYS and self.usage.startswith("MODEL")
            default = "blank" if field.default is None else field.default
            text = f"{rule_of(field).help} ({expected(field)}; "
            text += "default: the model's)" if inherited else f"default: {default})"
            if key not in ("method", "threshold", "random_seed") and (readers := readers_of(key)):
                text += f" For {', '.join(readers)}."
            lines += [f"  --{key}", textwrap.indent(textwrap.fill(text, 92), " " * 6)]
        return "\n".join(lines)
