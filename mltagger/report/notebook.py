"""Results that draw themselves in a notebook."""

from collections.abc import Sequence

from mltagger.core.tagged import Tagged


class ShownTagged(Tagged):
    __slots__ = ()

    def _repr_html_(self) -> str:
        return _html([self])


class TaggedList(list[Tagged]):
    def _repr_html_(self) -> str:
        return _html(self)


def _html(results: Sequence[Tagged]) -> str:
    from mltagger.report.markup import notebook_html  # Jinja is slow to import.

    return notebook_html(results)
