"""The table of methods. It imports none of them, so that reading it costs nothing."""

import importlib
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from mltagger.system.runtime import starting_tensorflow

if TYPE_CHECKING:
    from mltagger.methods.model import Tagger


@dataclass(frozen=True)
class Method:
    """
    Attributes:
        class_name: The `Tagger`, which lies in the module named after the method.
        supervised: Whether it trains on token labels.
        reads_features: Whether it uses `feature_columns`.
        per_label: Whether it can keep several positive labels apart.
        lstm: Whether it is built on the paper's encoder. Those methods export.
        family: Methods of one family can tag with each other's models.
        stops_on_sentences: Whether a `dev_sent_` result may choose its epoch.
        rate: The setting that gives its step size.
        defaults: Settings whose default differs for this method.
        fixed: Settings that have one value for this method, whatever a config says.
    """

    class_name: str
    supervised: bool = False
    reads_features: bool = False
    per_label: bool = False
    lstm: bool = False
    family: str | None = None
    stops_on_sentences: bool = False
    rate: str = "learningrate"
    defaults: dict[str, Any] = field(default_factory=dict)
    fixed: dict[str, Any] = field(default_factory=dict)


# Token labels can feed a larger network, and for longer, than sentence labels can.
_TAGGING_NETWORK = {
    "word_recurrent_size": 128,
    "whidden_layer_size": 0,
    "hidden_layer_size": 0,
    "learningrate": 0.004,
    "learningrate_decay": 0.5,
    "stop_if_no_improvement_for_epochs": 7,
}

# The head's rate falls to 0 by its own schedule, which must run to its end.
_OWN_SCHEDULE = {"learningrate_decay": 1.0, "stop_if_no_improvement_for_epochs": 0}

_classifier = partial(Method, lstm=True, family="classifier", stops_on_sentences=True)
_tagging_network = partial(Method, lstm=True, supervised=True, defaults=_TAGGING_NETWORK)
_linear = partial(Method, supervised=True, reads_features=True, rate="adagrad_rate")

METHODS = {
    "attention": _classifier("AttentionTagger"),
    "backprop": _classifier("BackpropTagger"),
    "relative_frequency": Method("RelativeFrequencyTagger"),
    "pretrained": Method("PretrainedTagger", per_label=True, rate="head_rate", fixed=_OWN_SCHEDULE),
    "supervised": _tagging_network("SupervisedTagger"),
    "bilstm_crf": _tagging_network("BiLSTMCRFTagger"),
    "most_frequent": Method("MostFrequentTagger", supervised=True),
    "logistic": _linear("LogisticTagger"),
    "hmm": Method("HMMTagger", supervised=True),
    "crf": _linear("CRFTagger"),
}


def tagger_class(method: str) -> type["Tagger"]:
    with starting_tensorflow(METHODS[method].lstm):
        module = importlib.import_module(f"{__name__}.{method}")
    return getattr(module, METHODS[method].class_name)
