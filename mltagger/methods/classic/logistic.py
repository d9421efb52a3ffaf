from mltagger.methods.classic.linear import LinearTagger


class LogisticTagger(LinearTagger):
    """Multinomial logistic regression on the CRF's features: each position by itself."""

    links_tags = False
