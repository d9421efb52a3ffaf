"""Hedge cues: CoNLL-2010 task 2 (Farkas et al. 2010), from BioScope (Vincze et al. 2008)."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.corpora.common import Splits, find_files, marked_sentence
from mltagger.system.download import download

# A public copy of the shared task's files, pinned by commit and checksum.
BASE_URL = (
    "https://raw.githubusercontent.com/TaylorT1997/bert-seq-interpretability/"
    "c49396001fdc05e54d2157743276975460b1ae64/data/conll10/data/"
)
SHA256 = {
    "task2_train_bio_abstracts_rev2.xml": (
        "c8f8ac498d4dd2640e25c2d55a14c536cd5b92576f84eb4a30cc4ad2bdc04306"
    ),
    "task2_train_bio_fullarticles_rev2.xml": (
        "edf705393ec562d089460da497ea7daefcd7473ca722fa52a7baf3c1c292b71b"
    ),
    "task2_eval_rev.xml": "06e7fb3760cb4641abec9d0e0014609fc6a78814f56110aa40723bb92247712d",
}
_SPLIT_SEED = 2010  # Not `random_seed`: every run must see the same dev set.


def read(source: str | None) -> Splits:
    if source:
        paths = find_files(source, list(SHA256), "They are the CoNLL-2010 shared task's files.")
    else:
        cure = (
            f"Get the CoNLL-2010 files {', '.join(SHA256)}, put them in a folder, "
            "and name it with --corpus_source."
        )
        paths = [download(BASE_URL + name, f"sha256:{sha}", cure) for name, sha in SHA256.items()]
    abstracts, articles, test = map(_sentences, paths)
    pool = abstracts + articles
    # RandomState's stream, unlike Generator's, is the same in every NumPy release.
    dev = set(np.random.RandomState(_SPLIT_SEED).permutation(len(pool))[: len(pool) // 10].tolist())
    return {
        "train": [sentence for index, sentence in enumerate(pool) if index not in dev],
        "dev": [pool[index] for index in sorted(dev)],
        "test": test,
    }


def _sentences(path: Path) -> list[Record]:
    try:
        root = ElementTree.parse(path)  # ElementTree never loads the DTD that the files name.
    except ElementTree.ParseError as error:
        raise UserError(f"{path} is not whole XML ({error}). Get the file again.") from None
    sentences = (marked_sentence(_pieces(element), "C") for element in root.iter("sentence"))
    return [sentence for sentence in sentences if sentence.tokens]


def _pieces(element: ElementTree.Element, in_cue: bool = False) -> Iterator[tuple[str, bool]]:
    in_cue = in_cue or element.tag == "cue"
    yield element.text or "", in_cue
    for child in element:
        yield from _pieces(child, in_cue)
        yield child.tail or "", in_cue
