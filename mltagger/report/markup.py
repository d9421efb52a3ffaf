"""One record as HTML, for pages and notebooks alike.

This is Python and not a template because it runs for every token. All of the user's text goes
through `_text`.
"""

import functools
import html
from collections.abc import Sequence

from markupsafe import Markup

from mltagger.console import printable
from mltagger.core.spans import Span, spans_of
from mltagger.core.tagged import Tagged
from mltagger.data.tagset import TagSet
from mltagger.report.mistakes import gold_tags, is_misjudged, standing
from mltagger.formats.writers.palette import label_numbers


def record_html(row: Sequence[Tagged], names: Sequence[str] = (), number: int = 0) -> Markup:
    """What each model made of one record, side by side."""
    parts = [f'<article><div class="number">{number or ""}</div>']
    for index, result in enumerate(row):
        name = f'<div class="model">{_text(names[index])}</div>' if len(row) > 1 else ""
        parts.append(f"<section>{name}{_verdict(result)}<div>{_paragraphs(result)}</div></section>")
    return Markup("".join([*parts, "</article>"]))


@functools.lru_cache(maxsize=32)
def hues(tagset: TagSet) -> dict[str, int]:
    """Steps of the golden angle keep any number of hues apart."""
    return {label: (8 + 137 * number) % 360 for label, number in label_numbers(tagset).items()}


def _verdict(result: Tagged) -> str:
    if result.tagset.kind != "flags" or not result.tokens:
        return ""
    sentence, tags = result.sentence, result.tagset.tags
    if result.label is None:
        shown = f'<small title="The highest word score">top {standing(result):.2f}</small>'
    else:
        side = "off" if result.label == tags[0] else "on"
        shown = f'<b>{standing(result):.2f}</b> <span class="{side}">{_text(result.label)}</span>'
    if sentence.positive is not None:
        positive = "positive" if result.tagset.per_label else tags[1]
        gold = sentence.label or (positive if sentence.positive else tags[0])
        mark = '<small class="wrong">✗' if is_misjudged(result) else "<small>✓"
        shown += f"{mark} gold {_text(gold)}</small>"
    return f'<div class="verdict">{shown}</div>'


def _paragraphs(result: Tagged) -> str:
    if not result.tokens:
        return '<p class="empty">empty</p>'
    words = list(map(_text, result.tokens))
    gaps = ["<br>" if "\n" in gap else gap and " " for gap in result.sentence.gaps()]
    draw = {"flags": _shaded, "spans": _typed, "tags": _tagged}[result.tagset.kind]
    return draw(result, words, gaps)


def _shaded(result: Tagged, words: list[str], gaps: list[str]) -> str:
    negative, hue_of = result.tagset.tags[0], hues(result.tagset)
    typed = result.tagset.per_label
    golds = result.sentence.flags or [False] * len(words)
    parts = ['<p class="shaded" dir="auto">']
    for word, gap, label, score, gold in zip(
        words, gaps, result.labels, result.scores, golds, strict=True
    ):
        title = f"{score:.3f}"
        style, flagged = f"--s:{title}", label != negative
        if typed and flagged:
            style, title = f"{style};--h:{hue_of[label]}", f"{title} {_text(label)}"
        elif typed:
            style += ";--c:0%"
        kind = ("", ' class="flag"', ' class="gold"', ' class="flag gold"')[flagged + 2 * gold]
        parts.append(f'{gap}<span{kind} style="{style}" title="{title}">{word}</span>')
    return "".join([*parts, "</p>"])


def _typed(result: Tagged, words: list[str], gaps: list[str]) -> str:
    hue_of, spans = hues(result.tagset), result.spans
    titled = [
        f'<span title="{score:.3f} {_text(tag)}">{word}</span>'
        for word, tag, score in zip(words, result.labels, result.scores, strict=True)
    ]
    shown = f'<p dir="auto">{_marked(titled, gaps, spans, hue_of)}</p>'
    tags = gold_tags(result)
    if tags is None or spans_of(tags) == spans:
        return shown
    gold = _marked(words, gaps, spans_of(tags), hue_of)
    return f'{shown}<p class="key" dir="auto"><small class="wrong">✗ gold</small> {gold}</p>'


def _marked(words: list[str], gaps: list[str], spans: list[Span], hue_of: dict[str, int]) -> str:
    for start, end, label in spans:
        style = f"--h:{hue_of[label]}" if label in hue_of else "--c:0%"
        words[start] = f'<mark style="{style}">{words[start]}'
        words[end - 1] += f"<small>{_text(label)}</small></mark>"
    return "".join(map(str.__add__, gaps, words))


def _tagged(result: Tagged, words: list[str], gaps: list[str]) -> str:
    hue_of, golds = hues(result.tagset), gold_tags(result) or result.labels
    parts = [
        f'<span style="--h:{hue_of[tag]}" title="{score:.3f}">{word}<small>{_text(tag)}</small>'
        + ("</span>" if gold == tag else f'<small class="wrong">✗ {_text(gold)}</small></span>')
        for word, tag, score, gold in zip(words, result.labels, result.scores, golds, strict=True)
    ]
    return f'<p class="tags" dir="auto">{" ".join(parts)}</p>'


def as_text(text: str) -> str:
    """Control characters and halves of surrogate pairs have no place in a page."""
    return printable(text).encode(errors="replace").decode()


def _text(text: str) -> str:
    return text if text.isalnum() else html.escape(as_text(text))
