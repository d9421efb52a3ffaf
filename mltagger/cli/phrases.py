import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from mltagger.analysis.nouns import noun_phrases
from mltagger.analysis.sentiment import NEGATIVE, POSITIVE, Sentiment, sentiment_phrases
from mltagger.cli.arguments import MODEL_KEYS, READ_KEYS, Arguments, Command, UsageError
from mltagger.core.errors import printable
from mltagger.core.labels import USUAL, canonical
from mltagger.core.settings import setting
from mltagger.formats.writers.values import as_cell, as_json
from mltagger.storage.model import load_model
from mltagger.system.log import log
from mltagger.system.runtime import tune_process
from mltagger.workflows.phrases import MOST, flagged_phrases
from mltagger.workflows.tag import open_for

type Row = dict[str, Any]


@dataclass(frozen=True)
class Options:
    kind: str | None = setting(
        None,
        "If blank: noun for a model of parts of speech, and otherwise flagged.",
        choices=("flagged", "noun", "sentiment"),
    )
    most: int | None = setting(
        None, f"List this many, or all for 0. If blank: {MOST} flagged for each label.", least=0
    )
    min_count: int = setting(1, "Rarer phrases are not listed.", least=1)
    max_words: int = setting(8, "The longest noun phrase.", least=2, most=30)
    positive_seeds: str = setting(",".join(POSITIVE), "Positive words, joined by commas.")
    negative_seeds: str = setting(",".join(NEGATIVE), "Negative words, joined by commas.")
    window: int = setting(10, "A seed this many tokens from a phrase is near it.", least=0)
    documents: bool = setting(False, "Label each record by its sentiment phrases' mean instead.")
    json: bool = setting(False, "Print a JSON object for each row.")


COMMAND = Command("MODEL FILE", Options, (*MODEL_KEYS, *READ_KEYS))


def run(arguments: Arguments) -> None:
    options, (path, file), reading = (
        arguments.options,
        arguments.operands,
        arguments.given(READ_KEYS),
    )
    if options.documents and options.kind != "sentiment":
        raise UsageError("--documents needs --kind=sentiment.")
    tune_process()
    model = load_model(path, **arguments.given(MODEL_KEYS))
    kind = options.kind or ("noun" if model.labels.kind == "tags" else "flagged")
    rows: Iterable[Row]
    if kind == "flagged":
        most = MOST if options.most is None else options.most
        rows = flagged_phrases(model, file, most, options.min_count, **reading)
        if rows and sys.stdout.isatty() and not options.json:
            _show(rows)
            return
    elif kind == "noun":
        records = open_for([model], file, reading).records
        rows = _listed(noun_phrases(model, records, options.max_words), options)
    else:
        records = open_for([model], file, reading).records
        positive, negative = options.positive_seeds.split(","), options.negative_seeds.split(",")
        found = sentiment_phrases(model, records, positive, negative, options.window)
        listed = _listed(found.counts, options)
        oriented = (row | {"orientation": found.orientations[row["phrase"]]} for row in listed)
        rows = _documents(found) if options.documents else oriented
    _print(rows, options.json)


def _listed(counts: Counter[str], options: Options) -> Iterator[Row]:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    for phrase, times in ranked[: options.most or None]:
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
        log.info(f"Agrees with {share:.2%} of the file's own {len(agreed):,} labels.")


def _show(rows: Iterable[Row]) -> None:
    """For a person: a line for each phrase, as wide as the terminal."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    for label, own in groupby(rows, lambda row: row["label"]):
        table = Table.grid(padding=(0, 2), expand=True)
        table.add_column(justify="right", width=7)
        table.add_column(width=min(28, console.width // 3), overflow="fold")
        table.add_column(ratio=1, no_wrap=True, style="dim")
        for row in own:
            example = _on_one_line(row["example"])
            # A line has room for only part of the example, which must be that with the phrase.
            start = example.rfind(" ", 0, max(example.lower().find(row["phrase"]) - 12, 0)) + 1
            shown = Text("…" * bool(start) + example[start:])
            table.add_row(f"{row['count']:,}", Text(_on_one_line(row["phrase"])), shown)
        console.print(Text(_on_one_line(label), "bold"), table, "")


def _print(rows: Iterable[Row], in_json: bool) -> None:
    number = 0
    for number, row in enumerate(rows, 1):
        if number == 1 and not in_json:
            print(*row, sep="\t")
        print(as_json(row) if in_json else "\t".join(map(_cell, row.values())))
    if not number:
        log.info("Found no phrases.")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else as_cell(_on_one_line(str(value)))


def _on_one_line(text: str) -> str:
    return printable(" ".join(text.split()))
