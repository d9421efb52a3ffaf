from dataclasses import dataclass

from mltagger.core.settings import setting


@dataclass(frozen=True)
class VocabularySettings:
    """Vocabulary and word vectors"""

    preload_vectors: str | None = setting(
        None, "A GloVe or word2vec file, or the name `glove-wiki-gigaword-300`."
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
    emb_initial_zero: bool = setting(False, "Start word embeddings at zero.")
    train_embeddings: bool = setting(True, "Update word embeddings in training.")


@dataclass(frozen=True)
class NetworkSettings:
    """The network (with `load`, these come from the loaded model)"""

    lowercase: bool = setting(True, "Lower-case words for look-up; characters keep their case.")
    replace_digits: bool = setting(True, "Turn each digit into 0 for word look-up.")
    allowed_word_length: int = setting(-1, "Characters read of each word; 0 or less is all.")
    word_embedding_size: int = setting(100, "Size of word embeddings.", least=1)
    char_embedding_size: int = setting(50, "Size of character embeddings; 0 is none.", least=0)
    char_recurrent_size: int = setting(50, "Character LSTM units each way; 0 is none.", least=0)
    char_hidden_layer_size: int = setting(
        50, "The tanh layer over the final character states; 0 is none.", least=0
    )
    char_integration_method: str = setting(
        "concat", "Whether character features join the word's.", choices=("concat", "none")
    )
    word_recurrent_size: int = setting(16, "Word LSTM units each way.", least=1)
    lstm_use_peepholes: bool = setting(False, "Peephole connections in both LSTMs.")
    whidden_layer_size: int = setting(16, "The projection of equation 3; 0 is none.", least=0)
    sentence_composition: str = setting(
        "words",
        "What sums up a sentence: attention over the LSTM's states, as in the paper; attention "
        "over the words themselves; or the final LSTM states.",
        choices=("attention", "words", "last"),
    )
    attention_evidence_size: int = setting(100, "The layer of equation 4.", least=1)
    attention_activation: str = setting(
        "soft", "Sigmoid, exp or none, for attention.", choices=("soft", "sharp", "linear")
    )
    hidden_layer_size: int = setting(50, "The layer of equation 9; 0 is none.", least=0)
    lmcost_max_vocab_size: int = setting(7500, "Words that language models predict.", least=1)
    lmcost_hidden_layer_size: int = setting(50, "The language models' tanh layer.", least=1)


@dataclass(frozen=True)
class LossSettings:
    """Losses"""

    sentence_objective_weight: float = setting(1.0, "Weight of L1.", least=0)
    attention_objective_weight: float = setting(0.05, "γ, the weight of L2 + L3.", least=0)
    word_objective_weight: float = setting(
        0.0, "Weight of the squared error against token labels; not zero-shot above 0.", least=0
    )
    sentence_objective_persistent: bool = setting(
        True, "If False, L1 to L3 cover only sentences marked `S`, in files with marks."
    )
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
