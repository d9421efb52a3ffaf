from dataclasses import dataclass
from typing import Any

# Both limits lie well above a long document, and bound the memory that one record can take.
MAX_TOKENS = 100_000
MAX_CHARACTERS = 2_000_000


@dataclass(slots=True)
class Sentence:
    """One record of the input: a sentence, a tweet or a whole document.

    Attributes:
        tokens: Empty for an empty record.
        labels: The gold label of each token, as written.
        label: The gold label of the record, as written.
        positive: The record's class. A `# label =` line or `LabelMap.apply` sets it.
        flags: Each token's class, set by `LabelMap.apply`.
        features: For each token, its values in `feature_columns`.
        columns: For each token of a column file, its whole line.
        label_column: The index in each of `columns` of the token's label.
        text: Raw text, as given.
        offsets: Each token's `(start, end)` in `text`, in characters.
        fields: A table's row or a JSON record, whole.
        text_field: The key in `fields` that holds the text.
    """

    tokens: list[str]
    labels: list[str] | None = None
    label: str | None = None
    positive: bool | None = None
    flags: list[bool] | None = None
    features: list[list[str]] | None = None
    columns: list[list[str]] | None = None
    label_column: int | None = None
    text: str | None = None
    offsets: list[tuple[int, int]] | None = None
    fields: dict[str, Any] | None = None
    text_field: str | None = None

    def identity(self) -> str:
        """The same for two copies of a text, whatever their letter case and spacing."""
        return " ".join(self.tokens).casefold()

    def gaps(self) -> list[str]:
        """What stands before each token: the white space of the text, or else one space."""
        if self.text is None or self.offsets is None:
            return ["", *[" "] * len(self.tokens)][:-1]
        ends = [end for _, end in self.offsets]
        starts = [start for start, _ in self.offsets]
        return [self.text[end:start] for end, start in zip(starts[:1] + ends, starts, strict=False)]
