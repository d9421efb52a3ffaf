from dataclasses import dataclass

from mltagger.core.text import Sentence


@dataclass
class Dataset:
    """An experiment's sentences. None is empty, and all have the labels that the method needs.

    Where the task is binary, `positive` is set, and `flags` too if there are token labels.
    `dev` may be empty.
    """

    train: list[Sentence]
    dev: list[Sentence]
    tests: list[list[Sentence]]
