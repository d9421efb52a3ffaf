"""An encoder's weights, read in place from model.safetensors."""

import copy
import json
import math
from pathlib import Path

import ml_dtypes
import numpy as np
from safetensors import SafetensorError, safe_open

from mltagger.core.errors import UserError
from mltagger.encoders.architecture import Architecture

type Pair = tuple[np.ndarray, np.ndarray]

_PIECES = "embeddings.word_embeddings.weight"
_TYPES = {"F64": np.float64, "F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}
_OLD_ENDINGS = {"weight": "gamma", "bias": "beta"}
_HEADER_START = 8
_BUCKETS, _FARTHEST = 32, 128


class Weights:
    """The file is mapped, so a weight costs neither time nor memory until it is used."""

    def __init__(self, path: Path, architecture: Architecture) -> None:
        self._path, self.architecture = path, architecture
        try:
            with safe_open(path, "numpy"):  # It checks the layout, but its own reads are copies.
                content = _mapped(path)
        except SafetensorError as error:
            raise UserError(
                f"{path} is damaged or incomplete ({error}). Delete {path.resolve()}, "
                "and fetch it again."
            ) from error
        header_stop = _HEADER_START + int.from_bytes(content[:_HEADER_START], "little")
        self._header = json.loads(content[_HEADER_START:header_stop].tobytes())
        self._data, self._start = content[header_stop:], header_stop
        prefixes = [key.removesuffix(_PIECES) for key in self._header if key.endswith(_PIECES)]
        if len(prefixes) > 1:
            raise UserError(f"{path} holds several encoders. Choose another with --encoder.")
        self._prefix = "".join(prefixes)

    def pieces(self) -> np.ndarray:
        """The embeddings [pieces, width], in the file's own type.

        They are mapped apart, so that the layers' pages go when this object does.
        """
        apart = copy.copy(self)
        apart._data = _mapped(self._path)[self._start :]
        return apart._read(_PIECES, None, self.architecture.width)

    def positions(self) -> np.ndarray:
        """What is added to a piece's embedding at each place in a window: [places, width]."""
        used, width = self.architecture.positions, self.architecture.width
        table = self._read("embeddings.position_embeddings.weight", used.stop, width)
        table = table[used.start :].astype(np.float32)
        if self.architecture.token_types:
            table += self._read("embeddings.token_type_embeddings.weight", None, width)[0]
        return table

    def embedding_norm(self) -> Pair:
        return self._pair("embeddings.LayerNorm", self.architecture.width)

    def distance_bias(self) -> np.ndarray | None:
        """MPNet's addition to attention: [heads, 2 * places - 1], by key's place less query's.

        Near distances have a bucket each and far ones share, as in T5 (Raffel et al. 2020).
        """
        if self.architecture.family != "mpnet":
            return None
        places, side, near = len(self.architecture.positions), _BUCKETS // 2, _BUCKETS // 4
        offsets = np.arange(1 - places, places)
        distances = np.abs(offsets)
        steps = np.log2(np.maximum(distances, near) / near) / math.log2(_FARTHEST / near)
        far = np.minimum(near + (steps * (side - near)).astype(int), side - 1)
        buckets = np.where(distances < near, distances, far) + side * (offsets > 0)
        name = "encoder.relative_attention_bias.weight"
        return self._read(name, _BUCKETS, self.architecture.heads)[buckets].T

    def layer(self, index: int) -> dict[str, Pair]:
        """Each part's weight and bias. A matrix is [outputs, inputs]."""
        width, inner = self.architecture.width, self.architecture.inner_width
        shapes: dict[str, tuple[int, ...]] = {"widen": (inner, width), "narrow": (width, inner)}
        shapes |= dict.fromkeys(("query", "key", "value", "merge"), (width, width))
        shapes |= dict.fromkeys(("attention_norm", "output_norm"), (width,))
        return {
            part: self._pair(self.architecture.weight_name(index, part), *shape)
            for part, shape in shapes.items()
        }

    def _pair(self, name: str, *shape: int) -> Pair:
        return self._read(f"{name}.weight", *shape), self._read(f"{name}.bias", shape[0])

    def _read(self, name: str, rows: int | None, *columns: int) -> np.ndarray:
        stem, _, ending = (self._prefix + name).rpartition(".")
        entry = self._header.get(f"{stem}.{ending}")
        entry = entry or self._header.get(f"{stem}.{_OLD_ENDINGS[ending]}")
        if entry is None:
            fault = "is missing"
        elif entry["dtype"] not in _TYPES:
            fault = f"is of type {entry['dtype']}, and not a float of 16 bits or more"
        elif entry["shape"] != [*([rows] if rows else entry["shape"][:1]), *columns]:
            fault = f"has the shape {entry['shape']}, which config.json does not describe"
        else:
            raw = self._data[slice(*entry["data_offsets"])]
            return raw.view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
        raise UserError(
            f"In {self._path}, the weight {stem}.{ending} {fault}. Save the encoder again with "
            "Hugging Face's save_pretrained, or choose another with --encoder."
        )


def _mapped(path: Path) -> np.ndarray:
    return np.asarray(np.memmap(path, mode="r"))
