"""The graph gives the pieces that `tokenizers` gives, for small tokenizers of each family."""

import itertools
import random
import sys

import numpy as np
import pytest
import tensorflow as tf
from tokenizers import Regex, Tokenizer, models, processors
from tokenizers import normalizers as normalise
from tokenizers import piece_normalizers as mark
from tokenizers import pre_tokenizers as cut

from mltagger.core.errors import UserError
from mltagger.encoders.pieces import Splitter
from mltagger.encoders.pieces_graph.probes import BYTES
from mltagger.encoders.pieces_graph.splitter import GraphSplitter
from mltagger.encoders.pieces_graph.units import GPT2_PATTERN

LETTERS = "abnst'é▁一"
AWKWARD = "AeÉİ1²_.,<>#$’ \t\r\n\0\x01\xa0\u2028\u200d\u0301\u0308\u0600ª™ﬁ\u0915\u094d\u0958한😀"
WORDS = ["n't", "N’T", "'s", "'LL", "(", "$", "...", ").", "</s>", "<unk>", "##a", "", " ", "\0"]
WORDS += ["A\u0308", "A\u0308\u0301", "ª\u0301", "😀\u200d™\u0301", "\u0915\u094d\u0958\u0301"]
CLAUSE = ["一", "一", "一一", "一\u0301", "一" * 90, "二", "タワー", "น้", "ำ", "\u0e48", "。", "，"]
RULES = {"ª": "a", "™": "tn", "ﬁ": "s t", "\x01": "", "\t": " ", "\r": " ", "\n": " "}
RULES |= {"e\u0301": "é", "A\u0308": "b", "A\u0308\u0301": "n", "\u0958": "s"}


def strings(longest):
    sizes = range(1, longest + 1)
    return ["".join(each) for size in sizes for each in itertools.product(LETTERS, repeat=size)]


def numbered(pieces):
    return {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}


def charsmap(rules):
    """A Darts-clone trie with a block of 256 units for each node, and the replacements."""
    keys = {key.encode(): new.encode() for key, new in rules.items()}
    blocks = numbered(key[:size] for key in keys for size in range(len(key) + 1))
    units, replacements = np.zeros(256 * (len(blocks) + 1), "<u4"), b""
    for key, block in blocks.items():
        base, label = 256 * (block + 1), key[-1] if key else 0
        node = 256 * (blocks[key[:-1]] + 1) + label if key else 0
        units[node] = (node ^ base) << 10 | (key in keys) << 8 | label
        if key in keys:
            units[base] = 1 << 31 | len(replacements)
            replacements += keys[key] + b"\0"
    return units.nbytes.to_bytes(4, "little") + units.tobytes() + replacements


def changed(tokenizer, **parts):
    for name, part in parts.items():
        setattr(tokenizer, name, part)
    return tokenizer


def assembled(model, **parts):
    tokenizer = Tokenizer(model)
    tokenizer.add_special_tokens(["<s>", "</s>", "<unk>"])
    tokenizer.post_processor = processors.TemplateProcessing(
        [{"ids": [0]}, {"seq": "A"}, {"ids": [1]}]
    )
    return changed(tokenizer, **parts)


def byte_pairs(**options):
    rng, merges = random.Random(0), []
    pieces = [name for name, byte in BYTES.items() if byte in f"{LETTERS} \n1".encode()]
    while len(merges) < 400:
        pair = tuple(rng.choices(pieces, [1 / len(piece) ** 4 for piece in pieces], k=2))
        if pair not in merges:
            merges.append(pair)
            pieces.append("".join(pair))
    vocabulary = numbered(["<s>", "</s>", "<unk>", *BYTES, *pieces])
    model = models.BPE(vocabulary, merges, byte_level=True, **options)
    return assembled(model, pre_tokenizer=cut.Split(Regex(GPT2_PATTERN)))


def prefixed_byte_pairs():
    return changed(byte_pairs(), piece_normalizer=mark.PrefixSpace())


def word_pieces():
    some = random.Random(0).sample(strings(3), 300)
    pieces = [*"abens_.,'一", *some[:150], *(f"##{piece}" for piece in [*"aben", *some[150:]])]
    vocabulary = numbered(["<s>", "</s>", "<unk>", *pieces])
    model = models.WordPiece(vocabulary, unk_token="<unk>", max_input_chars_per_word=10)
    return assembled(
        model, normalizer=normalise.BertNormalizer(), pre_tokenizer=cut.BertPreTokenizer()
    )


def unigram(whitespace="any_unicode", after=(), **options):
    rng = random.Random(0)
    pieces = numbered([*"▁abnsé_\u0301", *rng.sample(strings(3), 300)])
    scored = [(name, 0.0) for name in ("<s>", "</s>", "<unk>")]
    scored += [(piece, -rng.randint(1, 6)) for piece in pieces]  # Whole numbers, so that some tie.
    return assembled(
        models.Unigram(scored, unk_id=2, **options),
        normalizer=normalise.Sequence([normalise.Precompiled(charsmap(RULES)), *after]),
        piece_normalizer=mark.Metaspace(whitespace_match=whitespace),
        pre_tokenizer=cut.Split("▁", "merged_with_next"),
    )


def newer_unigram():
    squeeze = normalise.Replace(Regex(" {2,}"), "▁")
    return unigram(
        "only_space", [normalise.Strip(False, True), normalise.Replace("$", "a"), squeeze]
    )


def random_texts(count):
    rng = random.Random(1)

    def character(odd):
        if rng.random() > odd:
            return rng.choice(LETTERS)
        code = rng.randrange(rng.choice([0x300, 0xD800, sys.maxunicode + 1]))
        return rng.choice(AWKWARD) if rng.random() < 0.8 or 0xD800 <= code < 0xE000 else chr(code)

    def word():
        odd, size = rng.choice([0, 0.3, 0.9]), 700 if rng.random() < 0.003 else rng.randint(1, 14)
        return rng.choice(WORDS) if rng.random() < 0.2 else "".join(map(character, [odd] * size))

    def text(unspaced):
        places = range(rng.randrange(10))
        return [rng.choice(CLAUSE) if rng.random() < unspaced else word() for _ in places]

    return [text(rng.choice([0, 0, 0.8])) for _ in range(count)]


@pytest.mark.parametrize(
    "make", [byte_pairs, prefixed_byte_pairs, word_pieces, unigram, newer_unigram]
)
def test_a_saved_graph_gives_the_same_pieces(make, tmp_path):
    path = tmp_path / "tokenizer.json"
    make().save(path)
    graph, splitter = GraphSplitter(path, joins=True), Splitter(path, joins=True)
    specs = tf.TensorSpec([None], tf.string), tf.TensorSpec([None], tf.int32)
    graph.split = tf.function(
        lambda *inputs: graph(*inputs), input_signature=specs, autograph=False
    )
    tf.saved_model.save(graph, tmp_path / "saved")
    saved = tf.saved_model.load(tmp_path / "saved")

    assert (graph.first, graph.last) == (0, 1)
    for texts in (random_texts(1500), [], [[], []], [["a"]], [[""]]):
        tokens = tf.constant([word for text in texts for word in text], tf.string)
        ids, counts = saved.split(tokens, tf.constant([len(text) for text in texts], tf.int32))
        expected_ids, expected_counts = splitter.flat(texts)
        np.testing.assert_array_equal(counts, expected_counts)
        np.testing.assert_array_equal(ids, expected_ids)


def with_added_word():
    tokenizer = word_pieces()
    tokenizer.add_tokens(["covid"])
    return tokenizer


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: changed(word_pieces(), normalizer=normalise.NFKC()), "normaliser NFKC"),
        (lambda: changed(word_pieces(), pre_tokenizer=cut.Digits()), "pre-tokenizer Digits"),
        (lambda: byte_pairs(ignore_merges=True), "BPE with ignore_merges"),
        (lambda: unigram(byte_fallback=True), "Unigram with byte_fallback"),
        (with_added_word, "added token 'covid'"),
    ],
)
def test_another_tokenizer_is_refused_by_name(make, name):
    with pytest.raises(UserError, match=name):
        GraphSplitter(make().to_str().encode())
