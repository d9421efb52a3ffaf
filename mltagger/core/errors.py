"""The one error that users are meant to see, and the wording of what they are shown."""

import re
from collections.abc import Iterable

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class UserError(ValueError):
    """A mistake that the user can mend. The message names the place, the cause and the cure."""


def listing(items: Iterable[object], most: int = 12) -> str:
    """A short, quoted list for a message."""
    shown = [repr(str(item)[:40]) for item in items]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def printable(text: str) -> str:
    """Spells out control characters, so that a user's text cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
