from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from mltagger.core.settings import Settings, redefault, setting
from mltagger.methods.settings import ModelSettings
from mltagger.training.settings import GpuSettings, StoppingSettings

_fixed = partial(setting, fixed=True)


@dataclass(frozen=True)
class VocabularySettings(Settings):
    """Vocabulary and word vectors"""

    preload_vectors: str | None = setting(
        None,
        "A GloVe, word2vec or fastText file, or the name `glove-wiki-gigaword-300`.",
        local=True,
    )
    extra_vectors: int = setting(
        50_000, "How many frequent pretrained words outside the data the model also knows.", least=0
    )
    min_word_freq: int = setting(-1, "Rarer words become unknown; 0 or less is off.")
    singletons_prob: float = setting(
        0.1, "In training, the chance that a word seen once becomes unknown.", least=0, most=1
    )
    vocab_include_devtest: bool = setting(False, "Count dev and test words into the vocabulary.")
    vocab_only_embedded: bool = setting(False, "Keep only words that have a pretrained vector.")
    vocab_keep_private: bool = setting(
        False, "Store every word readable, as the original does: addresses and one-text words too."
    )
    emb_initial_zero: bool = setting(False, "Start word embeddings at zero.")
    train_embeddings: bool = setting(True, "Update word embeddings in training.")


@dataclass(frozen=True)
class ShapeSettings(Settings):
    """The LSTM network"""

    lowercase: bool = _fixed(True, "Lower-case words for look-up; characters keep their case.")
    replace_digits: bool = _fixed(True, "Turn each digit into 0 for word look-up.")
    allowed_word_length: int = _fixed(-1, "Characters read of each word; 0 or less is all.")
    word_embedding_size: int = _fixed(100, "Size of word embeddings.", least=1)
    char_embedding_size: int = _fixed(50, "Size of character embeddings; 0 is none.", least=0)
    char_recurrent_size: int = _fixed(50, "Character LSTM units each way; 0 is none.", least=0)
    char_hidden_layer_size: int = _fixed(
        50, "The tanh layer over the final character states; 0 is none.", least=0
    )
    char_integration_method: str = _fixed(
        "concat", "Whether character features join the word's.", choices=("concat", "none")
    )
    word_recurrent_size: int = _fixed(16, "Word LSTM units each way.", least=1)
    lstm_use_peepholes: bool = _fixed(False, "Peephole connections in both LSTMs.")
    whidden_layer_size: int = _fixed(16, "The projection of equation 3; 0 is none.", least=0)
    hidden_layer_size: int = _fixed(50, "The layer of equation 9; 0 is none.", least=0)


@dataclass(frozen=True)
class AttentionSettings(Settings):
    """Attention and its losses"""

    sentence_composition: str = _fixed(
        "words",
        "What sums up a sentence: attention over the LSTM's states, as in the paper; attention "
        "over the words themselves; or the final LSTM states.",
        choices=("attention", "words", "last"),
    )
    attention_evidence_size: int = _fixed(100, "The layer of equation 4.", least=1)
    attention_activation: str = _fixed(
        "soft", "Sigmoid, exp or none, for attention.", choices=("soft", "sharp", "linear")
    )
    sentence_objective_weight: float = setting(1.0, "Weight of L1.", least=0)
    attention_objective_weight: float = setting(0.05, "γ, the weight of L2 + L3.", least=0)
    word_objective_weight: float = setting(
        0.0, "Weight of the squared error against token labels; not zero-shot above 0.", least=0
    )
    sentence_objective_persistent: bool = setting(
        True, "If False, L1 to L3 cover only sentences marked `S`, in files with marks."
    )
    backprop_deviations: float = setting(
        1.5, "Standard deviations above the mean at which `backprop` flags a word.", least=0
    )


@dataclass(frozen=True)
class LanguageModelSettings(Settings):
    """Language-model losses"""

    lmcost_max_vocab_size: int = _fixed(7500, "Words that language models predict.", least=1)
    lmcost_hidden_layer_size: int = _fixed(50, "The language models' tanh layer.", least=1)
    lmcost_lstm_gamma: float = setting(
        0.0, "Weight of predicting the next and previous word from the word LSTM.", least=0
    )
    lmcost_joint_lstm_gamma: float = setting(
        0.0, "Weight of predicting a word from the word LSTM on both sides.", least=0
    )
    lmcost_char_gamma: float = setting(
        0.0, "Weight of predicting the next and previous word from characters.", least=0
    )
    lmcost_joint_char_gamma: float = setting(
        0.0, "Weight of predicting a word from the characters on both sides.", least=0
    )


@dataclass(frozen=True)
class StepSettings(Settings):
    """Training an LSTM"""

    opt_strategy: str = setting(
        "lazy_adam",
        "The optimiser. `lazy_adam` is Adam that moves only the embeddings that a batch uses.",
        choices=("adadelta", "adam", "lazy_adam", "sgd"),
    )
    learningrate: float = setting(0.002, "The optimiser's step size.", above=0)
    clip: float = setting(0.0, "The greatest global gradient norm; 0 is off.", least=0)
    max_batch_size: int = setting(
        32, "Sentences in a batch, over all devices. If negative, sentences times the longest."
    )
    batch_equal_size: bool = setting(False, "Each batch holds sentences of one length.")
    initializer: str = setting(
        "glorot",
        "Glorot uniform, Glorot normal, or normal with σ = 0.1.",
        choices=("glorot", "xavier", "normal"),
    )
    dropout_input: float = setting(
        0.5, "The chance of *keeping* each feature of a word; 1 is no dropout.", above=0, most=1
    )
    dropout_word_lstm: float = setting(
        0.5, "The chance of *keeping* each word LSTM output; 1 is no dropout.", above=0, most=1
    )
    worker_timeout: float = setting(
        600.0, "Seconds to wait for another worker before ending the run.", above=0
    )
    garbage_collection: bool = setting(False, "Force a collection between batches.")

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        # AdaDelta would not move at Adam's rate.
        return {"learningrate": 1.0} if given.get("opt_strategy") == "adadelta" else {}


@dataclass(frozen=True)
class LSTMSettings(
    GpuSettings,
    StoppingSettings,
    StepSettings,
    LanguageModelSettings,
    ShapeSettings,
    VocabularySettings,
    ModelSettings,
):
    """What every method with an LSTM reads."""


@dataclass(frozen=True)
class ClassifierSettings(AttentionSettings, LSTMSettings):
    """For `attention` and `backprop`."""

    method: str = redefault(ModelSettings, "method", "attention")


@dataclass(frozen=True)
class TaggingSettings(LSTMSettings):
    """For `supervised` and `bilstm_crf`: token labels can feed a larger network, for longer."""

    method: str = redefault(ModelSettings, "method", "supervised")
    word_recurrent_size: int = redefault(ShapeSettings, "word_recurrent_size", 128)
    whidden_layer_size: int = redefault(ShapeSettings, "whidden_layer_size", 0)
    hidden_layer_size: int = redefault(ShapeSettings, "hidden_layer_size", 0)
    learningrate: float = redefault(StepSettings, "learningrate", 0.004)
    learningrate_decay: float = redefault(StoppingSettings, "learningrate_decay", 0.5)
    stop_if_no_improvement_for_epochs: int = redefault(
        StoppingSettings, "stop_if_no_improvement_for_epochs", 7
    )
