"""`python saved_model.py VERSION FILE [KIND]`: sends lines to an export, loaded as Serving does."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np

BATCH, SINGLES_MS = 64, 1500
MOST_RECORDS = 2500  # Requests are independent, so more would show nothing new.


def main(folder: str, path: str, kind: str = "lstm") -> None:
    # As the server's command in docs/serving.md has them.
    if kind == "lstm":
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    import tensorflow as tf

    texts = Path(path).read_text(encoding="utf-8").splitlines()[:MOST_RECORDS]
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        meta = tf.compat.v1.saved_model.loader.load(session, ["serve"], folder)
        signature = meta.signature_def["serving_default"]
        fetches = {key: tensor.name for key, tensor in signature.outputs.items()}

        def request(records: list[str]) -> tuple[float, int]:
            start = time.perf_counter()
            answer = session.run(fetches, {signature.inputs["text"].name: records})
            return time.perf_counter() - start, answer["lengths"].sum()

        request(texts[:2])
        single = []
        while len(single) < min(300, len(texts)) and sum(single) < SINGLES_MS:
            single.append(1000 * request([texts[len(single)]])[0])
        size = max(1, min(BATCH, 60_000 // max(map(len, texts))))  # Within every graph's limit.
        seconds, tokens = np.sum(
            [request(texts[i : i + size]) for i in range(0, len(texts), size)], 0
        )
    median, slowest = np.percentile(single, [50, 99])
    figures = {"one_sentence_ms": median, "p99_ms": slowest, "tag_tokens_per_s": tokens / seconds}
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
