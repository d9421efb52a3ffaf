"""The table of methods. It imports none of them, so that reading it costs nothing."""

import importlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mltagger.runtime import starting_tensorflow

if TYPE_CHECKING:
    from mltagger.methods.tagger import Tagger


@dataclass(frozen=True)
class Method:
    """
    Attributes:
        class_name: The `Tagger`, which lies in the module named after the method.
        supervised: Whether it trains on token labels.
        reads_features: Whether it uses `feature_columns`.
        per_label: Whether it can keep several positive labels apart.
        onednn: Whether it gains from TensorFlow's oneDNN kernels, which bfloat16 needs.
        family: Methods of one family can tag with each other's models.
        defaults: Settings whose default differs for this method.
    """

    class_name: str
    supervised: bool = False
    reads_features: bool = False
    per_label: bool = False
    onednn: bool = False
    family: str | None = None
    defaults: dict[str, Any] = field(default_factory=dict)


# Token labels can feed a larger network, and for longer, than sentence labels can.
_TAGGING_NETWORK = {
    "word_recurrent_size": 128,
    "whidden_layer_size": 0,
    "hidden_layer_size": 0,
    "learningrate": 0.004,
    "learningrate_decay": 0.5,
    "stop_if_no_improvement_for_epochs": 7,
}

METHODS = {
    "attention": Method("AttentionTagger", family="classifier"),
    "backprop": Method("BackpropTagger", family="classifier"),
    "relative_frequency": Method("RelativeFrequencyTagger"),
    "pretrained": Method("PretrainedTagger", per_label=True, onednn=True),
    "supervised": Method("SupervisedTagger", supervised=True, defaults=_TAGGING_NETWORK),
    "bilstm_crf": Method("BiLSTMCRFTagger", supervised=True, defaults=_TAGGING_NETWORK),
    "most_frequent": Method("MostFrequentTagger", supervised=True),
    "logistic": Method("LogisticTagger", supervised=True, reads_features=True),
    "hmm": Method("HMMTagger", supervised=True),
    "crf": Method("CRFTagger", supervised=True, reads_features=True),
}


def tagger_class(method: str) -> type["Tagger"]:
    with starting_tensorflow(METHODS[method].onednn):
        module = importlib.import_module(f"{__name__}.{method}")
    return getattr(module, METHODS[method].class_name)
