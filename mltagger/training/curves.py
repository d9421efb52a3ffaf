"""Each epoch's results for TensorBoard, under the run's `logs/`."""

import time

from mltagger.evaluation.counts import Results
from mltagger.training.run import Run


def log_epoch(run: Run, epoch: int, results: Results) -> None:
    # TensorBoard's `Writer` imports TensorFlow, which takes longer than training a small CRF.
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    event = Event(wall_time=time.time(), step=epoch)
    for key, value in results.items():
        event.summary.value.add(tag=key.replace("_", "/", 1), simple_value=value)
    (run.folder / "logs").mkdir(exist_ok=True)
    with (run.folder / "logs" / "events.out.tfevents.0").open("ab") as file:
        RecordWriter(file).write(event.SerializeToString())
