"""The features of `crf` and `logistic`."""

# Up to three (view, offset) pairs, whose values together are one feature of a token.
Template = list[tuple[str, int]]

REACH = 2  # No offset is greater.


def templates_for(columns: int, lexicons: int) -> list[Template]:
    """A model stores its own, so changing these leaves stored models as they were."""
    affixes = [f"{end}{n}" for end in ("prefix", "suffix") for n in (1, 2, 3, 4)]
    templates = [[(view, 0)] for view in ("form", "head", "tail", "suffix5", *affixes)]
    templates += _windows("word", 1, 2) + _windows("word", 2, 2)
    templates += _windows("shape", 1, 1) + _windows("shape", 2, 1)
    templates += [[(view, side)] for view in ("suffix2", "suffix3") for side in (-1, 1)]
    for view in (f"column{index}" for index in range(columns)):
        templates += _windows(view, 1, 2) + _windows(view, 2, 2) + _windows(view, 3, 2)
        templates += [[("word", 0), (view, offset)] for offset in (-1, 0, 1)]
        templates += [[("word", side), (view, 0)] for side in (-1, 1)]
    for index in range(lexicons):
        templates += _windows(f"lexicon{index}", 1, 1)
    return templates


def _windows(view: str, width: int, reach: int) -> list[Template]:
    """Every run of `width` tokens within `reach` of the token."""
    starts = range(-reach, reach - width + 2)
    return [[(view, offset) for offset in range(start, start + width)] for start in starts]
