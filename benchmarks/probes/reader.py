"""`python reader.py FILE`: reads a labelled file once, with nothing remembered."""

import json
import sys
import time

from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings
from mltagger.workflows.records import read_labelled

if __name__ == "__main__":
    start = time.perf_counter()
    records, _ = read_labelled(sys.argv[1], Reading(ReadSettings(), labelled=True), ())
    seconds, tokens = time.perf_counter() - start, sum(len(record.tokens) for record in records)
    print(json.dumps({"tokens": tokens, "tokens_per_s": tokens / seconds}))
