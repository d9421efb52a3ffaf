"""Which epoch is the best: `model_selector`."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from mltagger.core.errors import UserError, listing
from mltagger.evaluation.counts import Results

_AUTO_SUPERVISED = ("dev_span_f", "dev_tok_0_f", "dev_tok_accuracy")


@dataclass(frozen=True)
class Selector:
    """`key` is None for `auto`."""

    key: str | None = None
    sign: int = 1

    @classmethod
    def of(cls, model_selector: str) -> Self:
        if model_selector.lower() == "auto":
            return cls()
        key, _, direction = (part.strip() for part in model_selector.rpartition(":"))
        if not key.startswith("dev_") or direction.lower() not in ("high", "low"):
            raise UserError(
                "model_selector must be auto, or a dev_ result key and :high or :low, as in "
                f"dev_sent_f:high, but is {model_selector!r}. Only dev results may choose."
            )
        return cls(key, 1 if direction.lower() == "high" else -1)

    @property
    def reads_token_labels(self) -> bool:
        return self.key is not None and not self.key.startswith(("dev_sent_", "dev_cost_"))

    def check(self, keys: Collection[str]) -> None:
        if self.key is not None and self.key not in keys:
            raise UserError(
                f"model_selector names {self.key}, which this method and dev data do not give. "
                f"Choose from {listing(keys, most=40)}."
            )

    def rank(self, results: Results) -> list[float]:
        """Higher is better. Under `auto`, a model that finds nothing ranks below all others."""
        if self.key is not None:
            return [self.sign * results[self.key]]
        if "dev_sent_count" not in results:
            score = next(results[key] for key in _AUTO_SUPERVISED if key in results)
        else:
            # Sentence F1 wavers on while a network overfits, and its word labels decay meanwhile.
            score = float(results.get("dev_sent_f", 1) > 0)
        return [score, -results.get("dev_cost_sum", 0.0)]
