from mltagger.methods.classic.linear import LinearModel


class LogisticModel(LinearModel):
    """Multinomial logistic regression on the CRF's features: each position by itself."""

    links_tags = False
