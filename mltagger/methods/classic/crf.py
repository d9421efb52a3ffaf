from mltagger.methods.classic.linear import LinearTagger


class CRFTagger(LinearTagger):
    """A linear-chain conditional random field: a sentence's tags are chosen together."""

    links_tags = True
