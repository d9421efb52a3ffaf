import sys
from dataclasses import dataclass, field
from typing import Any

# Both limits lie well above a long document, and bound the memory that one record can take.
MAX_TOKENS = 100_000
MAX_CHARACTERS = 2_000_000


def locate(tokens: list[str], raw: str, until: int = sys.maxsize) -> list[tuple[int, int]]:
    found, end = [], 0
    for token in tokens:
        if end >= until:
            break
        found.append((start := raw.index(token, end), end := start + len(token)))
    return found


@dataclass(slots=True)
class Text:
    """A sentence, a tweet or a whole document, with no label.

    Attributes:
        tokens: Empty for an empty record.
        raw: The text as given, unless it came as tokens.
        located: The `offsets`, once known. They must be given if more than blanks part the tokens.
        features: For each token, its values in `feature_columns`.
        columns: For each token of a column file, its whole line.
        label_column: The index in each of `columns` of the token's label.
        fields: A table's row or a JSON record, whole.
        text_field: The key in `fields` that holds the text.
        bulk: About how many characters the whole record has, so that chunks can bound memory.
    """

    tokens: list[str]
    raw: str | None = None
    located: list[tuple[int, int]] | None = field(default=None, compare=False)
    features: list[list[str]] | None = None
    columns: list[list[str]] | None = None
    label_column: int | None = None
    fields: dict[str, Any] | None = None
    text_field: str | None = None
    bulk: int = 0

    @property
    def offsets(self) -> list[tuple[int, int]] | None:
        """Each token's `(start, end)` in `raw`, in characters. Training seldom needs them."""
        if self.located is None and self.raw is not None:
            self.located = locate(self.tokens, self.raw)
        return self.located

    def offsets_until(self, character: int) -> list[tuple[int, int]]:
        """The same for at least the tokens that start before `character`, and nothing is kept."""
        if self.located is not None or self.raw is None:
            return self.located or []
        return locate(self.tokens, self.raw, character)

    def identity(self) -> str:
        """The same for two copies of a text, whatever their letter case and spacing."""
        return " ".join(self.tokens).casefold()

    def stretch(self, start: int, end: int) -> str:
        """Tokens `start` up to `end`, as the user wrote them."""
        if self.raw is None or self.offsets is None:
            return " ".join(self.tokens[start:end])
        return self.raw[self.offsets[start][0] : self.offsets[end - 1][1]]

    def gaps(self) -> list[str]:
        """What stands before each token: what the raw text has there, or else one space."""
        if self.raw is None or self.offsets is None:
            return ["", *[" "] * len(self.tokens)][:-1]
        ends = [end for _, end in self.offsets]
        starts = [start for start, _ in self.offsets]
        return [self.raw[end:start] for end, start in zip(starts[:1] + ends, starts, strict=False)]
