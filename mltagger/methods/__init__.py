"""The table of methods. It imports none of them, so that reading it costs nothing."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from mltagger.core.errors import UserError, listing
from mltagger.core.settings import rule_of
from mltagger.methods.settings import ModelSettings
from mltagger.system.runtime import starting_tensorflow

# Settings of the data that only some methods can use, and the attribute that says which.
ABILITIES = {
    "corrections": "corrections",
    "feature_columns": "reads_features",
    "per_label": "several_labels",
}


@dataclass(frozen=True)
class Method:
    """
    Attributes:
        model, settings: Its `Model` and its `ModelSettings`, as `module:Class`. A module that
            starts with a dot is in this package.
        supervised: Whether it trains on token labels.
        several_labels: Whether it can keep the labels of texts apart.
        cross_fits: Whether it holds out texts by itself, and so needs no dev set.
        corrections: Whether it learns from corrected words beside the labels of texts.
        reads_features: Whether it uses `feature_columns`.
        family: Methods of one family can tag with each other's models.
        distilled: Whether it learns from another model, and so is not for `train`.
    """

    model: str
    settings: str = ".settings:ModelSettings"
    supervised: bool = False
    several_labels: bool = False
    cross_fits: bool = False
    corrections: bool = False
    reads_features: bool = False
    family: str | None = None
    distilled: bool = False
    uses_keras: bool = False

    @property
    def settings_class(self) -> type[ModelSettings]:
        return _resolve(self.settings)

    def reads(self, key: str) -> bool:
        """Whether it reads a setting that not every method does."""
        if key in ABILITIES:
            return getattr(self, ABILITIES[key])
        return key in self.settings_class.fields()

    def new_model(self, settings: ModelSettings, labels: Any) -> Any:
        with starting_tensorflow(self.uses_keras):
            return _resolve(self.model)(settings, labels)


def _resolve(name: str) -> Any:
    return pkgutil.resolve_name(__name__ + name if name.startswith(".") else name)


_network = partial(Method, uses_keras=True)
_classifier = partial(
    _network, settings=".lstm.settings:ClassifierSettings", family="classifier", corrections=True
)
_tagging_network = partial(_network, settings=".lstm.settings:TaggingSettings", supervised=True)
_linear = partial(
    Method, settings=".classic.settings:LinearSettings", supervised=True, reads_features=True
)

METHODS = {
    "pretrained": Method(
        ".pretrained.model:PretrainedModel",
        ".pretrained.settings:PretrainedSettings",
        several_labels=True,
        cross_fits=True,
        corrections=True,
    ),
    "student": Method(
        ".student.model:StudentModel",
        ".student.settings:StudentSettings",
        several_labels=True,
        distilled=True,
    ),
    "attention": _classifier(".lstm.attention:AttentionModel"),
    "backprop": _classifier(".lstm.backprop:BackpropModel"),
    "relative_frequency": Method(".relative_frequency:RelativeFrequencyModel"),
    "supervised": _tagging_network(".lstm.supervised:SupervisedModel"),
    "bilstm_crf": _tagging_network(".lstm.bilstm_crf:BiLSTMCRFModel"),
    "most_frequent": Method(".classic.most_frequent:MostFrequentModel", supervised=True),
    "logistic": _linear(".classic.logistic:LogisticModel"),
    "hmm": Method(".classic.hmm:HMMModel", supervised=True),
    "crf": _linear(".classic.crf:CRFModel"),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise UserError(f"method must be one of {listing(METHODS, 20)}, but is {name!r}.")
    return METHODS[name]


def readers_of(key: str) -> list[str]:
    return [name for name, method in METHODS.items() if method.reads(key)]


def unread(key: str, method: str) -> UserError:
    return UserError(
        f"Method {method} does not read {key}; only {', '.join(readers_of(key))} can. "
        "Leave it out, or choose another --method."
    )


def changed_settings(stored: Mapping[str, Any], changes: Mapping[str, Any]) -> ModelSettings:
    """A trained model's settings, with changes that its weights allow."""
    was, name = stored["method"], str(changes.get("method") or stored["method"]).strip().lower()
    method, family = method_named(name), method_named(was).family
    if name != was and (family is None or method.family != family):
        raise UserError(f"This model was trained with method {was}, and cannot tag as {name}.")
    fields = method.settings_class.fields()
    for key in changes.keys() - fields.keys():
        if key not in ABILITIES and readers_of(key):
            raise unread(key, name)
    before = method.settings_class.among({**stored, "method": name})
    after = before.replace(**{**changes, "method": name})
    for key in changes:
        if rule_of(fields[key]).fixed and getattr(after, key) != getattr(before, key):
            raise UserError(
                f"This model was trained with {key}={getattr(before, key)}, which shapes its "
                "weights and cannot be changed. Leave it out, or train a new model."
            )
    return after
