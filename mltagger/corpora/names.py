"""The table of corpora, which the settings read without importing any converter."""

# The module in this package, and its function that gives the splits.
CORPORA = {
    "sample": ("sample", "read"),
    "conll10": ("conll10", "read"),
    "fce": ("fce", "read"),
    "semeval13_neg": ("semeval", "read_negative"),
    "semeval13_pos": ("semeval", "read_positive"),
}
CORPUS_DEFAULT_LABELS = {"fce": "c"}
