from mltagger.methods.classic.linear import LinearModel


class CRFModel(LinearModel):
    """A linear-chain conditional random field: a sentence's tags are chosen together."""

    links_tags = True
