"""An experiment's settings: which method it runs, and which keys go to whom."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from mltagger.core.errors import UserError
from mltagger.core.label_kinds import LabelSettings
from mltagger.core.settings import Settings, setting
from mltagger.corpora.names import CORPORA, CORPUS_DEFAULT_LABELS
from mltagger.formats.settings import ReadSettings
from mltagger.methods import ABILITIES, METHODS, unread
from mltagger.methods.settings import ModelSettings
from mltagger.system.log import log

type Values = Mapping[str, Any]


@dataclass(frozen=True)
class RunSettings(Settings):
    """The run"""

    method: str | None = setting(
        None,
        "How words get their labels. Blank is `pretrained`, or `attention` with a config or a "
        "setting of the paper's network.",
        choices=METHODS,
    )
    output_dir: str | None = setting(None, "The run's folder; blank is the next in `runs/NAME`.")
    save: str | None = setting(None, "A second place for the best model.")
    load: str | None = setting(None, "A model to start from or, with no training data, to test.")


@dataclass(frozen=True)
class DataSettings(Settings):
    """Data"""

    path_train: str | None = setting(None, "Training data. Commas join several files.")
    path_dev: str | None = setting(None, "Data to hold out while training. Commas join files.")
    path_test: str | None = setting(None, "Test data. Colons separate sets; commas join files.")
    corrections: str | None = setting(
        None, "Records whose marked words are to be learned. Commas join files."
    )
    dev_fraction: float | None = setting(
        None,
        "With no dev file, the share drawn from the training data; blank is a tenth, or none for "
        "`pretrained`, which holds out each text in turn.",
        least=0,
        most=0.5,
    )
    corpus: str | None = setting(
        None, "A known corpus, which fills the `path_*` keys left blank.", choices=CORPORA
    )
    corpus_source: str | None = setting(None, "A folder holding that corpus's official files.")
    max_train_sent_length: int = setting(
        -1, "Longer training sentences are left out; 0 or less is off."
    )


COMMON_GROUPS: tuple[type[Settings], ...] = (RunSettings, DataSettings, ReadSettings, LabelSettings)


def all_fields() -> dict[str, dataclasses.Field]:
    fields: dict[str, dataclasses.Field] = {}
    for group in (*COMMON_GROUPS, *(method.settings_class for method in METHODS.values())):
        fields |= {key: field for key, field in group.fields().items() if key not in fields}
    return fields


def is_read(key: str, method: str) -> bool:
    is_common = key not in ABILITIES and any(key in group.fields() for group in COMMON_GROUPS)
    return is_common or METHODS[method].reads(key)


@dataclass(frozen=True)
class Experiment:
    """`given` holds the values that the user set, and that the method reads."""

    run: RunSettings
    data: DataSettings
    reading: ReadSettings
    labels: LabelSettings
    model: ModelSettings
    given: Values

    @classmethod
    def of(cls, config: Values | None, flags: Values, stored: Values | None = None) -> Self:
        """`flags` beat the `config`, which beats what a model that is loaded has `stored`."""
        given = {**(config or {}), **flags}
        method = given.get("method") or _implied_method(given, config is not None, stored)
        if METHODS[method].distilled and not stored:
            raise UserError(f"A {method} learns from another model. Use `mltagger distil`.")
        others = [key for key in given if not is_read(key, method)]
        # A blank or a switch that is off asks for nothing.
        asked = [key for key in others if key not in ABILITIES or given[key]]
        if refused := [key for key in asked if key in flags or key in ("per_label", "corrections")]:
            raise unread(refused[0], method)
        if asked:
            log.info(f"Method {method} passes over the config's {', '.join(asked)}.")
        given = {key: value for key, value in given.items() if key not in others}
        if (corpus := given.get("corpus")) in CORPUS_DEFAULT_LABELS:
            given.setdefault("default_label", CORPUS_DEFAULT_LABELS[corpus])
        values = given | {"method": method}
        if METHODS[method].supervised and "dev_sent_" in values.get("model_selector", ""):
            if "model_selector" in flags:
                raise UserError(f"Method {method} gives no dev_sent_ result for model_selector.")
            log.info(f"Method {method} judges no whole text, so model_selector is auto.")
            values["model_selector"] = given["model_selector"] = "auto"
        return cls(
            RunSettings.among(values),
            DataSettings.among(values),
            ReadSettings.among(values),
            LabelSettings.among(values),
            METHODS[method].settings_class.among(values),
            given,
        )

    @property
    def groups(self) -> tuple[Settings, ...]:
        return self.run, self.data, self.reading, self.labels, self.model

    def as_dict(self) -> dict[str, Any]:
        values = {key: value for group in self.groups for key, value in group.as_dict().items()}
        return {key: value for key, value in values.items() if is_read(key, self.model.method)}


def _implied_method(given: Values, has_config: bool, stored: Values | None) -> str:
    if stored:
        return stored["method"]
    if given.get("sentence_composition") == "last":
        return "backprop"  # There is no attention to read.
    of_network = any(is_read(key, "attention") and not is_read(key, "pretrained") for key in given)
    return "attention" if has_config or of_network else "pretrained"
