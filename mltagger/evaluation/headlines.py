"""Results in words."""

from mltagger.evaluation.counts import Results

_WORD_MEASURES = {
    "tok_accuracy": "word accuracy",
    "span_f": "span F1",
    "tok_0_f": "word F1",
    "char_f": "character F1",
}


def text_measures(kind: str, several: bool) -> dict[str, str]:
    """The two results that suit the kind of label, and their names."""
    if not several:
        return {"sent_f": "text F1", "sent_accuracy": "accuracy"}
    first = {"sent_accuracy": "accuracy"} if kind == "one" else {"sent_micro_f": "micro F1"}
    return first | {"sent_macro_f": "macro F1"}


def headline(results: Results, prefix: str, kind: str = "one") -> str:
    """A few scores, such as `text F1 81.2, accuracy 90.0, word F1 70.3`."""
    several = any(key.startswith(f"{prefix}_sent_f_") for key in results)
    names = {f"{prefix}_{k}": v for k, v in (text_measures(kind, several) | _WORD_MEASURES).items()}
    return ", ".join(f"{v} {100 * results[key]:.1f}" for key, v in names.items() if key in results)
