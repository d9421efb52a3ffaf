"""Every setting, declared once. Files, flags, keywords and the reference page all read this."""

import dataclasses
import difflib
import re
from collections.abc import Mapping
from typing import Any, Self

from mltagger.core.errors import UserError
from mltagger.methods import METHODS
from mltagger.settings.classic import ClassicSettings
from mltagger.settings.data import CORPUS_DEFAULT_LABELS, DataSettings, ReadSettings
from mltagger.core.settings import parse
from mltagger.settings.network import LossSettings, NetworkSettings, VocabularySettings
from mltagger.settings.pretrained import PretrainedSettings
from mltagger.settings.training import MachineSettings, RunSettings, TrainingSettings

_SENTENCE_SELECTOR = re.compile(r"dev_sent_.*:\s*(?i:high|low)")


@dataclasses.dataclass(frozen=True)
class Settings(
    MachineSettings,
    ClassicSettings,
    PretrainedSettings,
    TrainingSettings,
    LossSettings,
    NetworkSettings,
    VocabularySettings,
    ReadSettings,
    DataSettings,
    RunSettings,
):
    @classmethod
    def of(cls, **given: object) -> Self:
        """Checks the given values, and fills the rest from the method's defaults and our own."""
        values = parse_values(given)
        if values.get("sentence_composition") == "last":
            values.setdefault("method", "backprop")  # There is no attention to read.
        if values.get("opt_strategy") == "adadelta":
            values.setdefault("learningrate", 1.0)  # It would not move at Adam's rate.
        if (corpus := values.get("corpus")) in CORPUS_DEFAULT_LABELS:
            values.setdefault("default_label", CORPUS_DEFAULT_LABELS[corpus])
        return cls(**METHODS[values.get("method", cls.method)].defaults | values)._as_used()

    def replace(self, **changes: object) -> Self:
        return dataclasses.replace(self, **parse_values(changes))._as_used()

    def _as_used(self) -> Self:
        """One config serves every method, so each passes over what suits only the paper's."""
        method = METHODS[self.method]
        used = {"learningrate": getattr(self, method.rate), **method.fixed}
        if not method.stops_on_sentences and _SENTENCE_SELECTOR.fullmatch(self.model_selector):
            used["model_selector"] = "auto"
        unchanged = all(getattr(self, key) == value for key, value in used.items())
        return self if unchanged else dataclasses.replace(self, **used)

    def as_dict(self, group: type | None = None) -> dict[str, Any]:
        return {
            field.name: getattr(self, field.name) for field in dataclasses.fields(group or self)
        }


GROUPS: tuple[type, ...] = Settings.__bases__[::-1]
FIELDS = {field.name: field for field in dataclasses.fields(Settings)}


def parse_values(given: Mapping[str, object]) -> dict[str, Any]:
    for key in given:
        if key not in FIELDS:
            nearest = difflib.get_close_matches(key, FIELDS, n=1, cutoff=0)[0]
            raise UserError(f"There is no setting {key!r}. Did you mean {nearest!r}?")
    return {key: parse(FIELDS[key], value) for key, value in given.items()}
