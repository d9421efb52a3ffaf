"""How a setting is declared, and how a typed value is made from what the user wrote."""

import dataclasses
import math
import os
import typing
from typing import Any, TypeVar

from mltagger.core.errors import UserError

T = TypeVar("T")

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@dataclasses.dataclass(frozen=True)
class Rule:
    help: str
    choices: tuple[str, ...] = ()
    least: float | None = None
    above: float | None = None
    most: float | None = None

    def admits(self, value: Any) -> bool:
        return (
            (not self.choices or value in self.choices)
            and (self.least is None or value >= self.least)
            and (self.above is None or value > self.above)
            and (self.most is None or value <= self.most)
        )

    def describe(self, kind: type) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        noun = {bool: "True or False", int: "a whole number", float: "a number", str: "text"}[kind]
        limits = {"at least": self.least, "above": self.above, "at most": self.most}
        bounds = " and ".join(f"{k} {v:.12g}" for k, v in limits.items() if v is not None)
        return f"{noun}, {bounds}" if bounds else noun


def setting(default: T, help: str, **limits: Any) -> T:
    """Declares a field. Its annotation gives the type; `| None` lets it be blank."""
    return dataclasses.field(default=default, metadata={"rule": Rule(help, **limits)})


def kind_of(field: dataclasses.Field) -> type:
    return typing.cast(type, (*typing.get_args(field.type), field.type)[0])


def expected(field: dataclasses.Field) -> str:
    return field.metadata["rule"].describe(kind_of(field))


def parse(field: dataclasses.Field, value: object) -> Any:
    """Turns text from a file or flag, or a Python value, into the field's type."""
    if isinstance(value, list | tuple):
        value = (":" if field.name == "path_test" else ",").join(map(str, value))
    text = "" if value is None else os.fspath(value) if isinstance(value, os.PathLike) else value
    text = str(text).strip()
    if not text and typing.get_args(field.type):
        return None
    rule: Rule = field.metadata["rule"]
    try:
        parsed = _convert(text.lower() if rule.choices else text, kind_of(field))
        if text and rule.admits(parsed):
            return parsed
    except (KeyError, ValueError):
        pass
    raise UserError(f"{field.name} must be {expected(field)}, but is {text!r}.")


def _convert(text: str, kind: type) -> Any:
    if kind is str:
        return text
    if kind is bool:
        return _TRUTH[text.lower()]
    number = float(text)
    # The original's models hold -1.0 for -1.
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise ValueError(text)
    return kind(number)
