"""Reading a stream twice without holding it in memory."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


@contextmanager
def spooled[T](items: Iterable[T]) -> Iterator[Iterator[T]]:
    """Reads all of `items` into a file that has no name, and yields them afresh.

    If reading them ends in a user's mistake, so does the replay, after the items before it.
    """
    with tempfile.TemporaryFile() as file:
        count, mistake = 0, None
        try:
            for item in items:
                pickle.dump(item, file)
                count += 1
        except ValueError as error:
            mistake = error
        file.seek(0)

        def replay() -> Iterator[T]:
            for _ in range(count):
                yield pickle.load(file)
            if mistake:
                raise mistake

        yield replay()
