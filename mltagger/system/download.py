"""Fetching a known file once, into the cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from mltagger.core.errors import UserError
from mltagger.system.files import cache_dir
from mltagger.system.log import notify, progress

_TIMEOUT_SECONDS = (5, 60)  # To connect, and between reads.
_RETRIES = 2


class _Bar:
    """The part of tqdm's interface that pooch calls, feeding a bar that runs from 0 to 1."""

    def __init__(self, advance: Callable[[float], None]) -> None:
        self.advance, self.total = advance, 0

    def update(self, size: int) -> None:
        self.advance(size / self.total if self.total else 0)

    def reset(self) -> None: ...

    def close(self) -> None: ...


def download(url: str, checksum: str, cure: str) -> Path:
    """`checksum` is `algorithm:hex`. `cure` tells the user how to do without the download."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    name, folder = url.rsplit("/", 1)[-1], cache_dir() / "downloads"
    if (folder / name).exists():
        return folder / name  # pooch gives a file this name only once its checksum has matched.
    notify(f"Downloading {url}")
    store = pooch.Pooch(folder, "", {name: checksum}, {name: url}, retry_if_failed=_RETRIES)
    with progress(name, total=1) as advance:
        bar: Any = _Bar(advance)
        downloader = pooch.HTTPDownloader(
            progressbar=bar, chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS
        )
        try:
            return Path(store.fetch(name, downloader=downloader))
        except ValueError:
            cause = "its checksum is not the expected one"
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"HTTP status {status}" if status else error.strerror or type(error).__name__
    raise UserError(f"Could not download {url}: {cause}. {cure}")
