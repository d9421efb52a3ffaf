"""All of RoBERTa under ONNX Runtime in 8-bit integers: what a user would serve in our place.

    python onnx_encoder.py FOLDER [TEXTS]

Exports the encoder into FOLDER, unless it is there. Then times splitting and encoding TEXTS, at the
best of three batch sizes. It has no head, and cuts a long text into windows with no overlap.
"""

import os
import sys
from itertools import batched
from pathlib import Path

import numpy as np
import onnxruntime
from timing import read_texts, report
from tokenizers import Tokenizer

ENCODER = "FacebookAI/roberta-base"
BATCH_SIZES = (1, 4, 16)
WINDOW, FIRST, PADDING, LAST = 510, 0, 1, 2


def export(folder: Path) -> None:
    import onnx
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic

    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER, add_prefix_space=True)
    tokenizer.save_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(
        ENCODER, add_pooling_layer=False, attn_implementation="eager"
    )
    ids = torch.arange(3, 27).reshape(3, 8)
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    free = {name: {0: "texts", 1: "pieces"} for name in inputs}
    graph = torch.onnx.export(model.eval(), kwargs=inputs, dynamic_shapes=free).model_proto
    graph.graph.ClearField("value_info")  # The quantiser fails on the exporter's shapes.
    onnx.checker.check_model(graph)
    quantize_dynamic(graph, folder / "int8.onnx", op_types_to_quantize=["MatMul"])


def measure(folder: Path, path: str) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = os.process_cpu_count()
    session = onnxruntime.InferenceSession(folder / "int8.onnx", options)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def encode(texts: list[list[str]], batch_size: int) -> None:
        split = tokenizer.encode_batch(texts, is_pretokenized=True, add_special_tokens=False)
        windows = [
            [FIRST, *part, LAST]
            for text in split
            for part in batched(text.ids, WINDOW, strict=False)
        ]
        for batch in batched(sorted(windows, key=len), batch_size, strict=False):
            ids = np.array([row + [PADDING] * (len(batch[-1]) - len(row)) for row in batch])
            session.run(None, {"input_ids": ids, "attention_mask": (ids != PADDING).astype(int)})

    ways = [lambda texts, size=size: encode(texts, size) for size in BATCH_SIZES]
    report(read_texts(path), *ways)


if __name__ == "__main__":
    if not Path(sys.argv[1], "int8.onnx").exists():
        export(Path(sys.argv[1]))
    if sys.argv[2:]:
        measure(Path(sys.argv[1]), sys.argv[2])
