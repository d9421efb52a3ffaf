"""What a reader needs to know besides the data."""

import codecs
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, Self

from mltagger.core.errors import UserError, listing
from mltagger.core.text import MAX_CHARACTERS, MAX_TOKENS
from mltagger.core.tokeniser import Tokeniser
from mltagger.formats.settings import ReadSettings


@dataclasses.dataclass(frozen=True)
class Reading:
    """
    Attributes:
        labelled: Whether the data must have labels.
        trained: The settings of the model that the data is for. Its columns are tried first.
    """

    settings: ReadSettings
    labelled: bool = False
    tokeniser: Tokeniser = dataclasses.field(default_factory=Tokeniser)
    trained: ReadSettings | None = None

    @classmethod
    def for_model(cls, model: Any, labelled: bool = False, **given: Any) -> Self:
        settings = ReadSettings.of(**{"feature_columns": model.reading.feature_columns} | given)
        return cls(settings, labelled, model.tokeniser, model.reading)

    @property
    def codec(self) -> str:
        try:
            "a".encode(self.settings.encoding)  # Refuses codecs that are not for text.
            name = codecs.lookup(self.settings.encoding).name
        except LookupError:
            raise UserError(f"--encoding={self.settings.encoding} is no known encoding.") from None
        return "utf-8-sig" if name == "utf-8" else name

    def column(self, key: str, names: Sequence[str], source: str, format: str) -> int | None:
        """The index of the column that setting `key` names, or that the model was trained on."""
        if wanted := getattr(self.settings, key):
            return _require(key, wanted, names, source)
        # A column's number says nothing about a file of another format.
        wanted = getattr(self.trained, key, None)
        if self.trained and wanted:
            alike = self.trained.input_format == format
            return _find(wanted, names) if alike or not wanted.isdecimal() else None
        return None

    def label_columns(self, names: Sequence[str], source: str, format: str) -> list[int]:
        """The same for `label_column`, which may name a column for each label."""
        given = self.settings.label_column
        wanted = given or getattr(self.trained, "label_column", None) or ""
        if "," not in wanted or _find(wanted, names) is not None:
            index = self.column("label_column", names, source, format)
            return [] if index is None else [index]
        parts = list(filter(str.strip, wanted.split(",")))
        if given or all(_find(part, names) is not None for part in parts):
            return [_require("label_column", part, names, source) for part in parts]
        return []

    def feature_columns(self, names: Sequence[str], source: str) -> list[int]:
        wanted = filter(None, (self.settings.feature_columns or "").split(","))
        return [_require("feature_columns", name, names, source) for name in wanted]


def plain_name(name: object) -> str:
    return str(name).strip().casefold()


def numbering_repeats(names: Iterable[str]) -> list[str]:
    """Numbers the repeats: `score`, `score (2)`."""
    taken: dict[str, int] = {}
    for name in names:
        new = name
        while new in taken:
            taken[name] += 1
            new = f"{name} ({taken[name]})"
        taken[new] = 1
    return list(taken)


def check_size(place: str, characters: int = 0, tokens: int = 0) -> None:
    if characters > MAX_CHARACTERS or tokens > MAX_TOKENS:
        raise UserError(
            f"{place} is longer than a record may be ({MAX_TOKENS:,} tokens, "
            f"{MAX_CHARACTERS:,} characters). Split it into several."
        )


def _find(wanted: str, names: Sequence[str]) -> int | None:
    if wanted in names:
        return names.index(wanted)
    wanted, plain = plain_name(wanted), [plain_name(name) for name in names]
    if wanted in plain:
        return plain.index(wanted)
    return int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted) <= len(names) else None


def _require(key: str, wanted: str, names: Sequence[str], source: str) -> int:
    index = _find(wanted, names)
    if index is None:
        raise UserError(
            f"{source} has no column {wanted!r}, which --{key} asks for. "
            f"Its columns are {listing(names, most=30)}."
        )
    return index
