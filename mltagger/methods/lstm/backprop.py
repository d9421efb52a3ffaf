"""The paper's gradient baseline. It trains as `attention` does, and can use its models."""

from mltagger.methods.lstm.attention import AttentionTagger
from mltagger.methods.lstm.gradient_labeller import GradientLabeller


class BackpropTagger(AttentionTagger):
    network_class = GradientLabeller
