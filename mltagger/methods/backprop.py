"""The paper's gradient baseline. It trains as `attention` does, and can use its models."""

from mltagger.methods.attention import AttentionTagger
from mltagger.networks.gradient_labeller import GradientLabeller


class BackpropTagger(AttentionTagger):
    network_class = GradientLabeller
