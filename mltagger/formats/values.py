"""What one cell or field holds: a label, several labels, or nothing."""

import ast
import functools
import json
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from mltagger.core.errors import UserError, listing
from mltagger.core.labels import are_usual, canonical

_MISSING = {"", "nan", "n/a", "#n/a", "na", "null", "<na>"}
_LISTS = list, tuple
_SEPARATORS = "#|;,"
_WHOLE_DECIMAL, _HALF_DECIMAL = re.compile(r"-?\d+,0+"), re.compile(r"-?\d+,[05]0*")
_LONGEST_LITERAL, _MOST_RECALLED = 1_000_000, 1024


def label_of(value: Any) -> str | None:
    text = "" if value is None else str(value).strip()
    return None if text.casefold() in _MISSING else text


def is_list(value: Any) -> bool:
    return isinstance(value, _LISTS) or getattr(value, "ndim", 0) == 1


def unpacked(value: Any) -> Any:
    """The list that a cell spells in JSON or Python, or else the value itself."""
    if value is None or isinstance(value, list):
        return value
    if isinstance(value, str) and len(value) < _LONGEST_LITERAL:
        text = value.strip()
        for parse in (json.loads, ast.literal_eval) if text[:1] + text[-1:] in ("[]", "{}") else ():
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                # NumPy prints a list with no commas, which Python would join into one string.
                value = parse(re.sub(r"'\s+'", "', '", text) if parse is not json.loads else text)
                break
    if isinstance(value, Mapping) and "choices" in value:  # Label Studio's CSV and JSON-MIN
        return value["choices"]
    return sorted(value, key=str) if isinstance(value, set | frozenset) else value


class LabelCells:
    """Reads the labels of texts, after a look at `values`, which are all of a column or a sample.

    Args:
        separator: The `label_separator` setting.
        source: Where to say that a doubt arose. With None, nothing is asked.
    """

    def __init__(self, values: Iterable[Any], separator: str | None, source: str | None) -> None:
        cells = {value.strip() for value in values if isinstance(value, str)}
        names = {cell for cell in cells if label_of(cell) and isinstance(unpacked(cell), str)}
        # Beside `EU` and `APAC`, `NA` is a region.
        are_codes = all(x.isalpha() and len(x) <= (5 if x.isupper() else 2) for x in names)
        self._keeps_na = bool(names) and are_codes and not are_usual(set(map(canonical, names)))
        if separator is None:
            separator = _find_separator(names, source)
        self.separator = {"none": None, "space": " "}.get(str(separator).casefold(), separator)
        self._recall = functools.lru_cache(_MOST_RECALLED, typed=True)(
            lambda several, *items: self._read(items if several else items[0])
        )

    def __call__(self, value: Any) -> tuple[str, ...] | None:
        """A column has few distinct cells, so each is read once."""
        try:
            several = isinstance(value, list)
            return self._recall(True, *value) if several else self._recall(False, value)
        except TypeError:  # It has no hash.
            return self._read(value)

    def _read(self, value: Any) -> tuple[str, ...] | None:
        value = unpacked(value)
        if isinstance(value, Mapping):  # spaCy's `cats`, and dicts like it
            value = [name for name, applies in value.items() if applies]
        if is_list(value):
            return tuple(dict.fromkeys(filter(None, map(self._name, value))))
        if (name := self._name(value)) and self.separator:
            return tuple(dict.fromkeys(_parts(name, self.separator)))
        return None if name is None else (name,)

    def _name(self, value: Any) -> str | None:
        if self._keeps_na and isinstance(value, str) and value.strip() in ("NA", "na"):
            return value.strip()
        return label_of(value)


def _parts(cell: str, separator: str) -> list[str]:
    return list(filter(None, map(str.strip, cell.split(separator))))


def _find_separator(cells: Collection[str], source: str | None) -> str | None:
    """A mark parts labels if what it joins also stands alone, as `food` beside `food#service`."""
    whole = {cell.casefold() for cell in cells}
    for separator in _SEPARATORS:
        joined = sorted(cell for cell in whole if len(_parts(cell, separator)) > 1)
        if all(map(_WHOLE_DECIMAL.fullmatch, joined)):
            continue
        split = [_parts(cell, separator) for cell in joined]
        firsts, others = {each[0] for each in split}, {x for each in split for x in each[1:]}
        alone = len((firsts | others) & whole)
        if 2 * alone >= len(firsts | others) and not all(map(_HALF_DECIMAL.fullmatch, joined)):
            return separator
        if source and (alone or firsts & others or len(joined) == len(whole)):
            raise UserError(
                f"{source}: a cell such as {listing(joined[:3])} could hold one label or several. "
                f"Say which, with --label_separator=none or --label_separator='{separator}'."
            )
    return None
