"""`python torch_network.py FILE`: the paper's network in PyTorch, on a column file.

It has every advantage that a careful user would give it: fused LSTMs, batches of like length, one
pass over each distinct word's characters, sparse updates, and no scoring.
"""

import json
import statistics
import sys
from collections import defaultdict
from itertools import batched, count

import torch
from tagging_bench import read
from timing import seconds
from torch import nn
from torch.nn.utils.rnn import pad_sequence


def both_ways(lstms, rows, sizes):
    """Each row is reversed within its own length, so that the padding stays last."""
    places = (sizes[:, None] - 1 - torch.arange(rows.shape[1])).clamp(min=0)[..., None]
    forward, backward = lstms[0](rows)[0], lstms[1](rows.take_along_dim(places, 1))[0]
    return forward, backward.take_along_dim(places, 1)


def padded(rows):
    return pad_sequence(list(map(torch.tensor, rows)), batch_first=True)


def numbering():
    return defaultdict(count(1).__next__)


class Network(nn.Module):
    def __init__(self, words):
        super().__init__()
        self.word_ids, self.char_ids = numbering(), numbering()
        self.words, self.chars = nn.Embedding(words, 300, sparse=True), nn.Embedding(1000, 100)
        self.spell = nn.ModuleList(nn.LSTM(100, 100, batch_first=True) for _ in range(2))
        self.read = nn.ModuleList(nn.LSTM(350, 300, batch_first=True) for _ in range(2))
        self.narrow, self.hidden = nn.Linear(200, 50), nn.Linear(600, 200)
        self.weigh, self.judge = (
            nn.Sequential(nn.Linear(200, size), nn.Tanh(), nn.Linear(size, 1), nn.Sigmoid())
            for size in (100, 50)
        )
        self.dropout = nn.Dropout(0.5)

    def forward(self, batch):
        forms = numbering()
        form_ids = padded([[forms[row[0]] - 1 for row in rows] for rows in batch])
        ids = padded([[self.word_ids[row[0].lower()] for row in rows] for rows in batch])
        letters = padded([[self.char_ids[c] for c in form] for form in forms])
        sizes, real = (letters > 0).sum(1), ids > 0
        forward, backward = both_ways(self.spell, self.chars(letters), sizes)
        ends = torch.cat([forward[range(len(sizes)), sizes - 1], backward[:, 0]], 1)
        inputs = torch.cat([self.words(ids), self.narrow(ends).tanh()[form_ids]], 2)
        states = torch.cat(both_ways(self.read, self.dropout(inputs), real.sum(1)), 2)
        states = self.hidden(self.dropout(states)).tanh()
        weights = self.weigh(states)[..., 0] * real
        mean = (weights[:, None] @ states)[:, 0] / weights.sum(1, keepdim=True)
        return self.judge(mean)[:, 0], weights, real


def main(path):
    sentences = read(path)
    tokens, batches = (
        sum(map(len, sentences)),
        list(batched(sorted(sentences, key=len), 32, strict=False)),
    )
    network = Network(len({row[0].lower() for rows in sentences for row in rows}) + 1)
    table, *others = network.parameters()
    optimisers = torch.optim.Adagrad([table]), torch.optim.Adadelta(others, foreach=True)

    def train(batches):
        for batch in batches:
            gold = torch.tensor([float(any(row[-1] != "O" for row in rows)) for rows in batch])
            scores, weights, real = network(batch)
            extremes = (weights.amax(1) - gold) ** 2 + (weights + ~real).amin(1) ** 2
            network.zero_grad()
            ((scores - gold) ** 2 + 0.01 * extremes).sum().backward()
            for optimiser in optimisers:
                optimiser.step()

    def tag(batches):
        for batch in batches:
            network(batch)

    train(batches[::8])
    figures = {"train_tokens_per_s": tokens / seconds(train, batches)}
    with torch.inference_mode():
        network.eval()
        tag(batches[::4])
        figures["tag_tokens_per_s"] = tokens / seconds(tag, batches)
        singles = [seconds(tag, [[rows]]) for rows in sentences[:200]]
    print(json.dumps(figures | {"one_sentence_ms": 1000 * statistics.median(singles)}))


if __name__ == "__main__":
    main(sys.argv[1])
