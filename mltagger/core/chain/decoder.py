"""From emissions to tags, in the way that costs least."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from mltagger.core.chain.chain import Chain
from mltagger.core.chain.short_text import LONGEST, Prepared, ShortText
from mltagger.core.chain.shortlist import ShortlistChain, shortlist

MANY_TAGS = 128  # Up to here, every tag is weighed at every token.


class Decoder:
    """
    Attributes:
        transitions, penalties: As a `Chain` takes them. Decoding uses their sum.
        priors: `[tags]`, added to a token's emissions to draw up its shortlist. None for no list.
    """

    def __init__(
        self, transitions: np.ndarray, penalties: np.ndarray, priors: np.ndarray | None = None
    ) -> None:
        self.transitions, self.penalties, self.priors = transitions, penalties, priors
        self._allowed = transitions + penalties
        self._links_tags = self._allowed.any()

    @classmethod
    def of(
        cls, transitions: np.ndarray, penalties: np.ndarray, priors: np.ndarray | float = 0.0
    ) -> Self:
        """With a shortlist, if the tags are many."""
        if len(penalties) - 1 <= MANY_TAGS:
            return cls(transitions, penalties)
        priors = np.full(len(penalties) - 1, priors, np.float32)
        # One tag that can fill a text is on every list, so that there is always a way through.
        can_fill = (penalties.diagonal() + penalties[-1] + penalties[:, -1] == 0)[:-1]
        if penalties.any():
            priors[np.argmax(can_fill * (penalties == 0).sum(0)[:-1])] = np.inf
        return cls(transitions, penalties, priors)

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"transitions": self.transitions, "penalties": self.penalties}
        return arrays if self.priors is None else arrays | {"priors": self.priors}

    def decode(
        self, emissions: np.ndarray, lengths: Sequence[int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each token's tag on the best path, and that tag's marginal probability."""
        if not self._links_tags:
            gaps = emissions - emissions.max(1, keepdims=True)
            return emissions.argmax(1), 1 / np.exp(gaps).sum(1, dtype=float)
        if self.priors is None:
            return self._chain(emissions, lengths).decode()
        tags = shortlist(emissions + self.priors)
        listed = np.take_along_axis(emissions, tags, 1)
        return ShortlistChain(tags, listed, self._allowed, np.array(lengths)).decode()

    def marginals(self, emissions: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
        """`[tokens, tags]`."""
        return self._chain(emissions, lengths).marginals()

    def log_partition(self, emissions: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
        return Chain(emissions, self._allowed, lengths).log_partition()

    def _chain(self, emissions: np.ndarray, lengths: Sequence[int]) -> Chain | ShortText:
        if len(lengths) == 1 and lengths[0] <= LONGEST:
            return ShortText(emissions, self._prepared)
        return Chain(emissions, self._allowed, lengths)

    @cached_property
    def _prepared(self) -> Prepared:
        return Prepared(self._allowed)
