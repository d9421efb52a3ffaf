"""A baseline for categories: logistic regression on the mean of a sentence encoder's last layer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize

from mltagger.core.labels import Labels
from mltagger.core.record import Record
from mltagger.core.scores import flagging_mask
from mltagger.encoders.checkpoint import Checkpoint
from mltagger.encoders.choice import ENGLISH_CATEGORIES
from mltagger.encoders.encoder import Encoder
from mltagger.methods.pretrained.features import FeatureStore
from mltagger.methods.pretrained.model import layer_groups
from mltagger.workflows.dataset import examples_for

_PENALTY = 0.1  # From 0.01 to 0.3, macro F1 on the airline dev set moves by under a point.


def results_of(
    train: Sequence[Record], test: Sequence[Record], labels: Labels, cache: Path
) -> dict[str, float]:
    checkpoint = Checkpoint.find(ENGLISH_CATEGORIES)
    encoder = Encoder(checkpoint, layer_groups(checkpoint.depth, categories=True))
    store = FeatureStore(cache, encoder)

    def arrays(records: Sequence[Record]) -> tuple[np.ndarray, np.ndarray]:
        examples = examples_for(records, labels, "pretrained", "The data")
        store.add([example.text for example in examples], encoder)
        words = (store.of([example.text])[:, -checkpoint.width :] for example in examples)
        vectors = normalize([rows.mean(0, np.float32) for rows in words])
        return vectors, np.array([example.targets for example in examples], int)

    (seen, targets), (new, wanted) = arrays(train), arrays(test)
    regression = LogisticRegression(alpha=_PENALTY, class_weight="balanced", max_iter=1000)
    if labels.kind == "one":
        chosen = regression.fit(seen, targets.argmax(1)).predict(new)
        given = np.eye(len(labels.names), dtype=int)[chosen]
    else:
        given = OneVsRestClassifier(regression).fit(seen, targets).predict(new)
    flags = flagging_mask(labels) > 0
    return {"vectors_sent_accuracy": (given == wanted).all(1).mean()} | {
        f"vectors_sent_{mean}_f": f1_score(wanted[:, flags], given[:, flags], average=mean)
        for mean in ("micro", "macro")
    }
