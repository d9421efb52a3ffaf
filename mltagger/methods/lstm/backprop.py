"""The paper's gradient baseline. It trains as `attention` does, and can use its models."""

from mltagger.methods.lstm.attention import AttentionModel
from mltagger.methods.lstm.gradient_labeller import GradientLabeller


class BackpropModel(AttentionModel):
    network_class = GradientLabeller
