import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import mltagger
from mltagger.cli.arguments import READ_KEYS, Arguments, Command, UsageError
from mltagger.console import printable, say
from mltagger.core.labels import USUAL, canonical
from mltagger.formats.reading import Reading
from mltagger.formats.source import open_source
from mltagger.analysis.nouns import noun_phrases
from mltagger.analysis.sentiment import NEGATIVE, POSITIVE, Sentiment, sentiment_phrases
from mltagger.system.runtime import tune_process
from mltagger.core.settings import setting

Row = dict[str, Any]


@dataclass(frozen=True)
class Options:
    kind: str = setting("noun", "Which phrases to list.", choices=("noun", "sentiment"))
    min_count: int = setting(1, "Rarer phrases are not listed.", least=1)
    max_words: int = setting(8, "The longest noun phrase.", least=2, most=30)
    positive_seeds: str = setting(",".join(POSITIVE), "Positive words, joined by commas.")
    negative_seeds: str = setting(",".join(NEGATIVE), "Negative words, joined by commas.")
    window: int = setting(10, "A seed this many tokens from a phrase is near it.", least=0)
    documents: bool = setting(False, "Label each record by its sentiment phrases' mean instead.")
    json: bool = setting(False, "Print a JSON object for each row.")


COMMAND = Command("MODEL FILE", Options, READ_KEYS)


def run(arguments: Arguments) -> None:
    options = arguments.options
    if options.documents and options.kind != "sentiment":
        raise UsageError("--documents needs --kind=sentiment.")
    tune_process()
    model, file = arguments.operands
    tagger = mltagger.load(model)
    source = open_source(file, Reading.for_model(tagger, **arguments.given(READ_KEYS)))
    say(f"Reading {source}")
    if options.kind == "noun":
        rows = _listed(noun_phrases(tagger, source.sentences, options.max_words), options)
    else:
        positive, negative = options.positive_seeds.split(","), options.negative_seeds.split(",")
        found = sentiment_phrases(tagger, source.sentences, positive, negative, options.window)
        listed = _listed(found.counts, options)
        oriented = (row | {"orientation": found.orientations[row["phrase"]]} for row in listed)
        rows = _documents(found) if options.documents else oriented
    _print(rows, options.json)


def _listed(counts: Counter[str], options: Options) -> Iterator[Row]:
    for phrase, times in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        if times >= options.min_count:
            yield {"phrase": phrase, "count": times}


def _documents(found: Sentiment) -> Iterator[Row]:
    agreed = []
    for number, (mean, gold) in enumerate(zip(found.means, found.labels, strict=True), 1):
        label = None if not mean else "positive" if mean > 0 else "negative"
        yield {"record": number, "label": label, "orientation": mean}
        if gold is not None:
            side = USUAL.get(canonical(gold))
            agreed.append(None if side is None else label is not None and USUAL[label] == side)
    if agreed and None not in agreed:
        share = agreed.count(True) / len(agreed)
        say(f"Agrees with {share:.2%} of the file's own {len(agreed):,} labels.")


def _print(rows: Iterator[Row], as_json: bool) -> None:
    number = 0
    for number, row in enumerate(rows, 1):
        if number == 1 and not as_json:
            print(*row, sep="\t")
        print(json.dumps(row) if as_json else "\t".join(map(_cell, row.values())))
    if not number:
        say("Found no phrases.")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else printable(" ".join(str(value).split()))
