"""The paper's method: words are labelled by the attention of a sentence classifier."""

from collections.abc import Sequence

from mltagger.data.dataset import Dataset
from mltagger.data.sentence import Sentence
from mltagger.data.targets import Targets, sentence_targets
from mltagger.errors import UserError
from mltagger.evaluation.counts import Results
from mltagger.methods.neural import NeuralTagger
from mltagger.networks.sentence_classifier import SentenceClassifier
from mltagger.training.run import Run


class AttentionTagger(NeuralTagger):
    network_class = SentenceClassifier

    def targets(self, sentences: Sequence[Sentence]) -> Targets:
        return sentence_targets(sentences, self.settings)

    def fit(self, data: Dataset, run: Run) -> Results:
        settings, targets = self.settings, self.targets(data.train)
        if settings.word_objective_weight and not targets.token_mask.any():
            raise UserError(
                "word_objective_weight is above 0, but covers no token. It needs token labels "
                "and, in a file of three columns or more, a T in the second."
            )
        of_sentences = settings.sentence_objective_weight or settings.attention_objective_weight
        if of_sentences and not targets.sentence_mask.any():
            raise UserError(
                "The sentence objectives cover no sentence, as none has S in its second column. "
                "Mark some, or set --sentence_objective_persistent."
            )
        if not (of_sentences or settings.word_objective_weight):
            raise UserError("Every objective's weight is 0, so there is nothing to learn.")
        return super().fit(data, run)
