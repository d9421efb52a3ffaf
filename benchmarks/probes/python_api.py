"""`python python_api.py MODEL FILE [METHOD]`: tags a file's records from memory."""

import json
import statistics
import sys
import time

import mltagger
from mltagger.core.chunks import chunks
from mltagger.formats.reading import Reading
from mltagger.formats.source import open_file

_FIRST_CALL_TOKENS, _SINGLES_SECONDS = 50_000, 2


def seconds(tagger: mltagger.Tagger, records: list) -> float:
    start = time.perf_counter()
    tagger.tag(records)
    return time.perf_counter() - start


def main(model: str, path: str, method: str | None = None) -> None:
    tagger = mltagger.load(model, **{"method": method} if method else {})
    sentences = list(open_file(path, Reading.for_model(tagger.model)).records)
    records = [s if s.text.features else s.text.raw or s.tokens for s in sentences]
    tokens = sum(len(sentence.tokens) for sentence in sentences)
    first = next(chunks(sentences, min(_FIRST_CALL_TOKENS, tokens // 4 + 1)))
    cold, warm = seconds(tagger, records[: len(first)]), seconds(tagger, records)
    single: list[float] = []
    while len(single) < min(200, len(records)) and sum(single) < _SINGLES_SECONDS:
        single.append(seconds(tagger, [records[len(single)]]))
    cold_rate = sum(len(sentence.tokens) for sentence in first) / cold
    figures = {"tag_tokens_per_s": tokens / warm, "cold_tokens_per_s": cold_rate}
    print(
        json.dumps(
            figures | {"tokens": tokens, "one_sentence_ms": 1000 * statistics.median(single)}
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
