"""Loads a SavedModel as TF Serving does, without mltagger or Keras, and answers requests.

Standard input holds a JSON list of [signature, records in hexadecimal]. The model's own warm-up
requests are replayed first. Standard output gets a JSON object.
"""

import json
import sys

# TensorFlow would import Keras if it could.
sys.modules["keras"] = sys.modules["mltagger"] = None

import tensorflow as tf  # noqa: E402
from tensorflow_serving.apis import prediction_log_pb2  # noqa: E402


def serve(folder, requests):
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        meta = tf.compat.v1.saved_model.loader.load(session, ["serve"], folder)

        def answer(signature, records, input_name=None):
            definition = meta.signature_def[signature]
            (name,) = definition.inputs
            fetches = {key: tensor.name for key, tensor in definition.outputs.items()}
            try:
                outputs = session.run(
                    fetches, {definition.inputs[input_name or name].name: records}
                )
            except tf.errors.InvalidArgumentError as error:
                return {"error": error.message}
            return {key: value.tolist() for key, value in outputs.items()}

        warm_up = []
        path = f"{folder}/assets.extra/tf_serving_warmup_requests"
        for record in tf.compat.v1.io.tf_record_iterator(path):
            request = prediction_log_pb2.PredictionLog.FromString(record).predict_log.request
            ((name, tensor),) = request.inputs.items()
            warm_up.append(answer(request.model_spec.signature_name, tf.make_ndarray(tensor), name))
        functions = meta.graph_def.library.function
        nodes = [*meta.graph_def.node, *(node for f in functions for node in f.node_def)]
        return {
            "names": {
                "input": meta.signature_def["serving_default"].inputs["text"].name,
                "output": meta.signature_def["serving_default"].outputs["scores"].name,
            },
            "warm_up": warm_up,
            "answers": [
                answer(name, list(map(bytes.fromhex, records))) for name, records in requests
            ],
            "ops": sorted({node.op for node in nodes}),
            "xla": any(node.attr["_XlaMustCompile"].b for node in nodes),
        }


if __name__ == "__main__":
    requests = json.load(sys.stdin)
    served = [serve(folder, requests) for folder in sys.argv[1:]]
    json.dump(served, sys.stdout, default=bytes.decode)
