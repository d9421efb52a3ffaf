"""Learners' errors: FCE (Yannakoudakis et al. 2011), as tokens (Rei and Yannakoudakis 2016)."""

from mltagger.corpora.common import Splits, find_files
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings
from mltagger.formats.source import open_file

_SPLITS = ("train", "dev", "test")
_WHERE_FROM = (
    "They are the FCE error detection data, which https://ilexir.co.uk/datasets/index.html "
    "licenses for research and teaching. The MultiGED-2023 release has other labels."
)


def read(source: str | None) -> Splits:
    paths = find_files(source, [f"fce-public.{s}.original.tsv" for s in _SPLITS], _WHERE_FROM)
    reading = Reading(ReadSettings(input_format="columns"), labelled=True)
    return {
        split: list(open_file(path, reading).records)
        for split, path in zip(_SPLITS, paths, strict=True)
    }
