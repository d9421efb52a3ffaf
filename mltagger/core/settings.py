"""How a setting is declared, and how a typed value is made from what the user wrote."""

import dataclasses
import difflib
import math
import os
import typing
from collections.abc import Collection, Mapping
from typing import Any, Self

from mltagger.core.errors import UserError

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@dataclasses.dataclass(frozen=True)
class Rule:
    """
    Attributes:
        verbatim: Whether spaces around the value count.
        local: Whether it names a place on this machine, which no stored model keeps.
        fixed: Whether it shapes the weights, so that a trained model cannot change it.
    """

    help: str
    choices: Collection[str] = ()
    least: float | None = None
    above: float | None = None
    most: float | None = None
    verbatim: bool = False
    local: bool = False
    fixed: bool = False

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


def setting[T](default: T, help: str, **limits: Any) -> T:
    """Declares a field. Its annotation gives the type; `| None` lets it be blank."""
    return dataclasses.field(default=default, metadata={"rule": Rule(help, **limits)})


def redefault[T](group: type[Settings], key: str, default: T) -> T:
    """Declares a field of `group` again, in a subclass, with another default."""
    return dataclasses.field(default=default, metadata=group.fields()[key].metadata)


@dataclasses.dataclass(frozen=True)
class Settings:
    """A group of settings. Its docstring is its heading on the reference page."""

    @classmethod
    def fields(cls) -> dict[str, dataclasses.Field]:
        return {field.name: field for field in dataclasses.fields(cls)}

    @classmethod
    def of(cls, **given: object) -> Self:
        """Checks the given values, and fills in the rest."""
        values = parse_values(given, cls.fields())
        return cls(**cls.implied(values) | values)

    @classmethod
    def among(cls, values: Mapping[str, object]) -> Self:
        """The same, passing over the keys of other groups."""
        return cls.of(**{key: values[key] for key in cls.fields() if key in values})

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults that follow from a given value."""
        return {}

    def replace(self, **changes: object) -> Self:
        return dataclasses.replace(self, **parse_values(changes, self.fields()))

    def as_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.fields()}


def parse_values(
    given: Mapping[str, object], fields: Mapping[str, dataclasses.Field]
) -> dict[str, Any]:
    for key in given:
        if key not in fields:
            nearest = difflib.get_close_matches(key, fields, n=1, cutoff=0)[0]
            raise UserError(f"There is no setting {key!r}. Did you mean {nearest!r}?")
    return {key: parse(fields[key], value) for key, value in given.items()}


def rule_of(field: dataclasses.Field) -> Rule:
    return field.metadata["rule"]


def kind_of(field: dataclasses.Field) -> type:
    return typing.cast(type, (*typing.get_args(field.type), field.type)[0])


def expected(field: dataclasses.Field) -> str:
    return rule_of(field).describe(kind_of(field))


def parse(field: dataclasses.Field, value: object) -> Any:
    """Turns text from a file or flag, or a Python value, into the field's type."""
    if isinstance(value, list | tuple):
        value = (":" if field.name == "path_test" else ",").join(map(str, value))
    text = "" if value is None else os.fspath(value) if isinstance(value, os.PathLike) else value
    rule = rule_of(field)
    text = str(text) if rule.verbatim else str(text).strip()
    if not text and typing.get_args(field.type):
        return None
    try:
        parsed = _convert(text.lower() if rule.choices else text, kind_of(field))
        if text and rule.admits(parsed):
            return parsed
    except KeyError, ValueError:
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
