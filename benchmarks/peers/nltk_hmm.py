"""NLTK's HMM tagger, with its default Lidstone smoothing: `python nltk_hmm.py TRAIN TEST`."""

import sys

from nltk.tag.hmm import HiddenMarkovModelTagger
from tagging_bench import Rows, Tag, measure


def train(sentences: list[Rows]) -> Tag:
    tagger = HiddenMarkovModelTagger.train([[(r[0], r[-1]) for r in rows] for rows in sentences])
    return lambda rows: [tag for _, tag in tagger.tag([row[0] for row in rows])]


if __name__ == "__main__":
    measure(train, *sys.argv[1:3])
