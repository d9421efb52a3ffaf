"""Hugging Face datasets number their labels, and keep the names in their features."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mltagger.formats.values import is_list


def with_names(rows: Iterable[dict[str, Any]], features: Mapping[str, Any]) -> Iterator[dict]:
    """`features` are in their JSON form."""
    named = {key: names for key, feature in features.items() if (names := _names(feature))}
    for row in rows:
        yield row | {key: _named(row[key], names) for key, names in named.items() if key in row}


def _names(feature: Any) -> list[str]:
    match feature:
        case {"_type": "ClassLabel", "names": names}:
            return names
        case {"feature": inner} | [inner]:
            return _names(inner)
    return []


def _named(value: Any, names: list[str]) -> Any:
    """A hidden label is -1."""
    if is_list(value):
        return [_named(item, names) for item in value]
    return names[value] if value in range(len(names)) else None
