"""Writing the next version of a SavedModel, whole or not at all."""

from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from mltagger.core.errors import UserError
from mltagger.methods.model import Model
from mltagger.serving.served_model import ServedModel
from mltagger.system.files import next_number, staging, sync

_WARM_UP = {
    "serving_default": ("text", ["This may be a naïve guess, 1‰ off.", "It isn't."]),
    "tokens": ("tokens", ["This\tmay\tbe\ta\tguess\t.", "No\t."]),
}


def export(model: Model, folder: Path) -> Path:
    """Only ever adds a folder, whose number nothing there has."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name the folder that holds the model's versions.")
    served = ServedModel(model)
    # Serving takes any folder whose name is a number, so the name comes last.
    with staging(folder / "version") as new:
        options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
        tf.saved_model.save(served, str(new), served.signatures(), options)
        _write_warm_up(new / "assets.extra" / "tf_serving_warmup_requests")
        sync(new)
        while True:
            version = folder / str(next_number(folder))
            try:
                return new.rename(version)
            except OSError:
                if not version.exists():  # Otherwise another export has just taken the number.
                    raise


def _write_warm_up(path: Path) -> None:
    path.parent.mkdir()
    with tf.io.TFRecordWriter(str(path)) as writer:
        for signature, (name, records) in _WARM_UP.items():
            log = prediction_log_pb2.PredictionLog()
            log.predict_log.request.model_spec.signature_name = signature
            log.predict_log.request.inputs[name].CopyFrom(tf.make_tensor_proto(records))
            writer.write(log.SerializeToString())
