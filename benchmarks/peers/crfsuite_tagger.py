"""python-crfsuite with the features of our `crf`.

    python crfsuite_tagger.py TRAIN TEST [ALGORITHM [ITERATIONS]]

Columns between the word and the tag are features. ALGORITHM is `lbfgs` (100 iterations), or one of
CRFsuite's quicker ones, such as `ap` (10). Tagging gives tags alone, without their marginals.
"""

import functools
import re
import sys
import tempfile
from itertools import groupby

import pycrfsuite
from tagging_bench import Rows, Tag, measure

DIGIT = re.compile(r"\d")
EDGE = ["<s>", "<s>"]


@functools.cache
def spelling(form: str) -> tuple[str, str, list[str]]:
    word = DIGIT.sub("0", form.lower())
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in form
    )
    shape = "".join(kind for kind, _ in groupby(kinds))[:6]
    own = [f"f={form}", f"h={word.partition('-')[0]}", f"t={word.rpartition('-')[2]}"]
    own += [f"p{n}={word[:n]}" for n in range(1, 5)] + [f"s{n}={word[-n:]}" for n in range(1, 6)]
    return word, shape, own


def features(rows: Rows) -> list[list[str]]:
    plain, shaped, owns = zip(*(spelling(row[0]) for row in rows), strict=True)
    words, shapes = [*EDGE, *plain, *EDGE], [*EDGE, *shaped, *EDGE]
    items = []
    for i, own in enumerate(owns):
        a, b, w, d, e = words[i : i + 5]
        p, s, n = shapes[i + 1 : i + 4]
        item = [*own, f"w0={a}", f"w1={b}", f"w2={w}", f"w3={d}", f"w4={e}"]
        item += [f"w01={a} {b}", f"w12={b} {w}", f"w23={w} {d}", f"w34={d} {e}"]
        item += [f"x1={p}", f"x2={s}", f"x3={n}", f"x12={p} {s}", f"x23={s} {n}"]
        item += [f"l2={b[-2:]}", f"l3={b[-3:]}", f"r2={d[-2:]}", f"r3={d[-3:]}"]
        items.append(item)
    for k in range(1, len(rows[0])):
        values = [*EDGE, *(row[k] for row in rows), *EDGE]
        for i, item in enumerate(items):
            a, b, c, d, e = values[i : i + 5]
            p, w, n = words[i + 1 : i + 4]
            item += [f"{k}a={a}", f"{k}b={b}", f"{k}c={c}", f"{k}d={d}", f"{k}e={e}"]
            item += [f"{k}ab={a} {b}", f"{k}bc={b} {c}", f"{k}cd={c} {d}", f"{k}de={d} {e}"]
            item += [f"{k}abc={a} {b} {c}", f"{k}bcd={b} {c} {d}", f"{k}cde={c} {d} {e}"]
            item += [f"{k}wb={w} {b}", f"{k}wc={w} {c}", f"{k}wd={w} {d}"]
            item += [f"{k}pc={p} {c}", f"{k}nc={n} {c}"]
    return items


def train(sentences: list[Rows], algorithm: str = "lbfgs", iterations: str = "") -> Tag:
    most = int(iterations or (100 if algorithm == "lbfgs" else 10))
    trainer = pycrfsuite.Trainer(algorithm, {"max_iterations": most}, verbose=False)
    for rows in sentences:
        trainer.append(features([row[:-1] for row in rows]), [row[-1] for row in rows])
    tagger = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        tagger.open(f"{folder}/model")
    return lambda rows: tagger.tag(features(rows))


if __name__ == "__main__":
    measure(lambda sentences: train(sentences, *sys.argv[3:]), *sys.argv[1:3])
