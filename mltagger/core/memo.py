from collections.abc import Callable

LONGEST_KEY = 64


class Memo[T](dict[str, T]):
    """`memo[text]` is `function(text)`, remembered in bounded memory. A hit runs no Python."""

    def __init__(self, function: Callable[[str], T], most: int = 1 << 16) -> None:
        self._function, self._most = function, most

    def __missing__(self, text: str) -> T:
        result = self._function(text)
        if len(text) <= LONGEST_KEY:
            if len(self) >= self._most:
                self.clear()
            self[text] = result
        return result
