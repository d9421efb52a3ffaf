"""Results in words."""

from mltagger.evaluation.counts import Results


def headline(results: Results, prefix: str, kind: str = "one") -> str:
    """The few scores that suit the kind of label, such as `text F1 81.2, word F1 70.3`."""
    own = {key.removeprefix(f"{prefix}_"): value for key, value in results.items()}
    if not any(key.startswith("sent_f_") for key in own):
        names = {"sent_f": "text F1", "sent_accuracy": "accuracy"}
    elif kind == "one":
        names = {"sent_accuracy": "accuracy", "sent_macro_f": "macro F1"}
    else:
        names = {"sent_micro_f": "micro F1", "sent_macro_f": "macro F1"}
    names |= {"tok_accuracy": "word accuracy", "span_f": "span F1"}
    names |= {"tok_0_f": "word F1", "char_f": "character F1"}
    return ", ".join(f"{name} {100 * own[key]:.1f}" for key, name in names.items() if key in own)
