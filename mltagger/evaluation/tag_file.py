"""Scoring a file of tags that any tagger wrote."""

import re
from collections import Counter
from itertools import chain

from mltagger.core.errors import UserError, listing
from mltagger.core.spans import OUTSIDE, are_span_tags, split_tag
from mltagger.evaluation.counts import Results
from mltagger.evaluation.tags import Tags, accuracy, count_repairs, span_scores
from mltagger.formats.columns import read_columns
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading
from mltagger.system.log import log

_HEADER = re.compile(r"\S*(gold|true|label|tag)\S* \S*(pred|guess|system)\S*", re.IGNORECASE)
_LAYOUT = (
    "The last two columns, parted by tabs or spaces, must be the gold and the predicted tag. "
    "If the gold tags are in another file, name it with --gold."
)
_ENOUGH_TOKENS = 20


def score_file(path: str, reading: Reading, gold_path: str | None = None) -> Results:
    """Scores the last column against the one before it, or against the last of `gold_path`."""
    name, blocks = _read(path, reading)
    if gold_path:
        gold_name, gold_blocks = _read(gold_path, reading)
        _check_aligned(name, blocks, gold_name, gold_blocks)
        gold = [[row[-1] for row in rows] for rows in gold_blocks]
    elif len(blocks[0][0]) < 2:
        raise UserError(f"{name} has one column. {_LAYOUT}")
    else:
        if _HEADER.fullmatch(" ".join(blocks[0][0][-2:])):
            del blocks[0][0]
        gold = [[row[-2] for row in rows] for rows in blocks]
    predicted = [[row[-1] for row in rows] for rows in blocks]
    results = {"tok_count": sum(map(len, gold)), "tok_accuracy": accuracy(gold, predicted)}
    if not _hold_spans(name, gold, predicted):
        return results
    repairs = {"span_repairs": count_repairs(predicted), "span_gold_repairs": count_repairs(gold)}
    if any(repairs.values()):
        log.warning(
            f"{name} is not valid IOB2: {repairs['span_repairs']:,} predicted and "
            f"{repairs['span_gold_repairs']:,} gold spans have no B- tag. As in conlleval, each is "
            "scored as if it had one."
        )
    return results | span_scores(gold, predicted) | repairs


def _read(path: str, reading: Reading) -> tuple[str, list[list[list[str]]]]:
    lines = Lines(path, reading)
    blocks = [r.text.columns for r in read_columns(lines, reading)[1] if r.text.columns]
    if not blocks:
        raise UserError(f"{lines.name} has no tags to score.")
    return lines.name, blocks


def _check_aligned(name: str, blocks: list, gold_name: str, gold_blocks: list) -> None:
    for number, (rows, gold_rows) in enumerate(zip(blocks, gold_blocks, strict=False), 1):
        if len(rows) != len(gold_rows):
            raise UserError(
                f"Sentence {number} has {len(rows)} tokens in {name} and {len(gold_rows)} in "
                f"{gold_name}, where it starts with {listing(row[0] for row in gold_rows[:4])}."
            )
    if len(blocks) != len(gold_blocks):
        raise UserError(
            f"{name} has {len(blocks):,} sentences, and {gold_name} has {len(gold_blocks):,}."
        )


def _hold_spans(name: str, gold: Tags, predicted: Tags) -> bool:
    """Also refuses columns that are plainly not of one kind, such as words beside tags."""
    columns = wanted, given = [Counter(chain.from_iterable(tags)) for tags in (gold, predicted)]
    total = wanted.total()
    # A stray tag, such as a tagger's padding, is outside every span.
    marks = [[t for t in c if t.upper() == OUTSIDE or split_tag(t)[0] != OUTSIDE] for c in columns]
    marked = [2 * sum(map(c.__getitem__, m)) > total for c, m in zip(columns, marks, strict=True)]
    spans = any(mostly and are_span_tags(m) for mostly, m in zip(marked, marks, strict=True))
    shared = sum(times for tag, times in wanted.items() if tag in given)
    are_words = 2 * shared < total and len(wanted) > max(100, 3 * len(given))
    if are_words or (total >= _ENOUGH_TOKENS and (not shared or (spans and not all(marked)))):
        gold_tags, tags = (listing((tag for tag, _ in c.most_common(4))) for c in columns)
        raise UserError(f"{name}: cannot score {tags} against {gold_tags}. {_LAYOUT}")
    return spans
