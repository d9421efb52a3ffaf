"""One record as HTML, for pages and notebooks alike.

This is Python and not a template because it runs for every token. The scripts' `paint.js` draws
runs and verdicts again, in the same shape, when the threshold moves or a word is corrected.
"""

from collections.abc import Sequence

from markupsafe import Markup

from mltagger.core.labels import Labels
from mltagger.core.spans import Span
from mltagger.core.text import Text
from mltagger.report.colours import hues, numbers
from mltagger.report.judged import Judged
from mltagger.report.rendering import name_html, text_html

_FAINTEST = 0.1  # A lower score would cast no visible shade.


def record_html(row: Sequence[Judged], names: Sequence[str] = (), number: int = 0) -> Markup:
    """What each model made of one record, side by side."""
    parts = ["<article>"]
    if number:
        own_id = id_of(row[0].result.text)
        shown_id = f'<bdi class="id">{name_html(own_id)}</bdi>' if own_id else ""
        parts.append(f'<div class="place"><b class="number">{number}</b>{shown_id}</div>')
    for index, judged in enumerate(row):
        name = f'<div class="model">{name_html(names[index])}</div>' if len(row) > 1 else ""
        body = f'{_verdict(judged)}<div class="body">{_paragraphs(judged)}</div>'
        parts.append(f"<section>{name}{body}</section>")
    return Markup("".join([*parts, "</article>"]))


def id_of(text: Text) -> str:
    """The record's `id`, or failing that its first field such as `ticket_id` or `Case ID`."""
    named = {str(key).strip().casefold(): value for key, value in (text.fields or {}).items()}
    ids = (value for key, value in named.items() if key.endswith(("_id", " id", "-id")))
    found = named["id"] if "id" in named else next(ids, None)
    return str(found)[:100] if isinstance(found, str | int) else ""


def none_name(labels: Labels) -> str:
    return labels.none or ("no label" if "none" in labels.names else "none")


def chip(name: str, labels: Labels) -> Markup:
    return Markup(f'<bdi class="chip" {_colour(name, labels)}>{name_html(name) or "span"}</bdi>')


def _colour(name: str, labels: Labels) -> str:
    hue = hues(labels).get(name)
    return 'style="--c:0"' if hue is None else f'style="--h:{hue}"'


def _verdict(judged: Judged) -> str:
    result, labels, parts = judged.result, judged.result.label_set, []
    if labels.flags_words and result.tokens:
        top = "top " if result.score is None or not judged.applying else ""
        given = [(c.label, c.score) for c in judged.applying]
        for name, score in given or [(none_name(labels), judged.standing)]:
            shown = f"<small>{top}{score:.2f}</small>"
            parts.append(f'<div class="given">{chip(name, labels)!s} {shown}</div>')
    if judged.gold_labels is not None:
        gold = name_html(", ".join(judged.gold_labels) or none_name(labels))
        parts.append(_tick(judged.text_is_wrong, "of-text", f"gold <bdi>{gold}</bdi>"))
    if judged.word_check:
        parts.append(_tick(judged.words_are_wrong, "of-words", "words"))
    return f'<div class="verdict">{"".join(parts)}</div>' if parts or labels.flags_words else ""


def _tick(wrong: bool, kind: str, what: str) -> str:
    return f'<small class="{kind} {"wrong" if wrong else "right"}">{"✓✗"[wrong]} {what}</small>'


def _paragraphs(judged: Judged) -> str:
    result = judged.result
    if not result.tokens:
        return '<p class="empty">empty</p>'
    draw = {"spans": _typed, "tags": _tagged}.get(result.label_set.kind, _shaded)
    return draw(judged, list(map(text_html, result.tokens)))


def _paragraph(kind: str, words: list[str], text: Text) -> str:
    """The words, with all that the raw text has before, between and after them."""
    before = after = ""
    if text.raw is not None and text.offsets:
        before, after = text.raw[: text.offsets[0][0]], text.raw[text.offsets[-1][1] :].rstrip()
    gaps = map(text_html, [before, *text.gaps()[1:]])
    content = "".join(map(str.__add__, gaps, words, strict=True))
    return f'<p class="{kind}" dir="auto">{content}{text_html(after)}</p>'


def _shaded(judged: Judged, words: list[str]) -> str:
    result, labels = judged.result, judged.result.label_set
    best: list[str | None] = [None] * len(words)
    if len(labels.flagging) > 1 and result.word_scores is not None:
        best = [labels.names[column] for column in result.word_scores.argmax(1).tolist()]
    hue_of, number_of, outside = hues(labels), numbers(labels), labels.outside
    golds = judged.gold_tags or [None] * len(words)
    for index, (name, score, gold) in enumerate(zip(best, result.scores, golds, strict=True)):
        more = ' class="gold"' if gold and gold != outside else ""
        if name in number_of:
            more += f' data-l="{number_of[name]}"'
        if score >= _FAINTEST:
            more += f' style="--s:{score:.2f}' + (
                f';--h:{hue_of[name]}"' if name in hue_of else '"'
            )
        words[index] = f'<span title="{score:.3f}"{more}>{words[index]}</span>'
    # Colour cannot tell many labels apart, so a run is named unless the last one had its label.
    last = labels.flagging[0] if len(labels.flagging) == 1 else None
    for start, end, label in result.spans:
        named = "" if label == last else f' data-name="{name_html(label)}"'
        words[start] = f'<mark class="flag" {_colour(label, labels)}{named}>{words[start]}'
        words[end - 1] += "</mark>"
        last = label
    return _paragraph("text shaded", words, result.text)


def _typed(judged: Judged, words: list[str]) -> str:
    result, labels = judged.result, judged.result.label_set
    titled = [
        f'<span title="{score:.3f} {name_html(tag)}">{word}</span>'
        for word, tag, score in zip(words, result.labels, result.scores, strict=True)
    ]
    shown = _paragraph("text", _marked(titled, result.spans, labels), result.text)
    if not judged.words_are_wrong:
        return shown
    gold = _paragraph("answer", _marked(words, judged.gold_spans, labels), result.text)
    return f'{shown}<div class="key"><small>gold</small>{gold}</div>'


def _marked(words: list[str], spans: list[Span], labels: Labels) -> list[str]:
    for start, end, label in spans:
        words[start] = f'<mark class="entity" {_colour(label, labels)}>{words[start]}'
        words[end - 1] += f"<small>{name_html(label)}</small></mark>"
    return words


def _tagged(judged: Judged, words: list[str]) -> str:
    result = judged.result
    hue_of, golds = hues(result.label_set), judged.gold_tags or result.labels
    for index, (tag, score, gold) in enumerate(
        zip(result.labels, result.scores, golds, strict=True)
    ):
        under = f"<small>{name_html(tag)}</small>"
        if gold and gold != tag:
            under += f'<small class="wrong">✗ {name_html(gold)}</small>'
        words[index] = (
            f'<span title="{score:.3f}" style="--h:{hue_of[tag]}">{words[index]}{under}</span>'
        )
    return _paragraph("text tags", words, result.text)
