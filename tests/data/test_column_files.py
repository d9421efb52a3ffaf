import pytest
from hypothesis import given
from hypothesis import strategies as st

from mltagger import UserError

CLEAN = "It\tO\nmay\tC\nrain\tO\n\nYes\tO\n\nWe\tO\nthink\tC\n"
SENTENCES = [
    (["It", "may", "rain"], ["O", "C", "O"]),
    (["Yes"], ["O"]),
    (["We", "think"], ["O", "C"]),
]


def pairs(sentences):
    return [(sentence.tokens, sentence.tags) for sentence in sentences]


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN + "\n\n\n",
        "\n\n" + CLEAN.replace("\n\n", "\n\n\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \n"),
        CLEAN.replace("\t", " "),
        CLEAN.replace("\t", "    "),
        CLEAN.replace("\t", "\t\t"),
        CLEAN.replace("may\t", "may "),
        CLEAN.replace("\n\n", "\n\t\n"),
        "-DOCSTART-\tO\n\n" + CLEAN,
        "# sent_id = 1\n# a remark on it\n" + CLEAN,
        "Token\tLabel\n" + CLEAN,
    ],
)
def test_ways_of_saving_a_column_file_read_alike(read, content, labelled):
    assert pairs(read("data.txt", content, labelled)) == SENTENCES


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize(
    "token", ["#", "#tag", '"', '"so', "\xa0", "a\xa0b", "\ufeff", "\u2028", "text", "label", "1,5"]
)
def test_odd_tokens_are_kept(read, token, separator):
    content = f"A\tO\n{token}\tC\nb\tO\n\n{token}\tO\nc\tO\n".replace("\t", separator)
    assert [s.tokens for s in read("data.txt", content)] == [["A", token, "b"], [token, "c"]]


def test_a_tab_separated_token_may_hold_a_space(read):
    (sentence,) = read("data.tsv", "in\tO\nNew York\tB-LOC\nat\tO\nlast\tO\n")
    assert sentence.tokens == ["in", "New York", "at", "last"]


@pytest.mark.parametrize("line", ["New York", "New York\t", "alone", "\tO", "a\tb\tO"])
def test_a_line_of_another_width_is_named(read, line):
    with pytest.raises(UserError, match=r"data\.tsv, line 9 has . column"):
        read("data.tsv", f"{CLEAN}{line}\n")


def test_a_label_line_labels_only_the_next_sentence(read):
    sentences = read("data.tsv", "# label = 1\nA\tO\n\nB\tO\n\n# label = 0\nC\tC\n")
    assert [s.labels for s in sentences] == [("1",), None, ("0",)]
    assert read("data.conllu", "# label = sports\n" + CONLLU)[0].labels == ("sports",)


@pytest.mark.parametrize("between", ["\n#\tsource two\t[2020]\n", "0\t-X-\t-X-\tO\n"])
def test_a_first_column_that_numbers_the_tokens_is_passed_over(read, between):
    content = f"1\tBo\tB-PER\tO\n2\tis\tO\tO\n3\t#1\tO\tO\n{between}1\tNo\tO\tO\n\n"
    assert pairs(read("data.tsv", content)) == [
        (["Bo", "is", "#1"], ["B-PER", "O", "O"]),
        (["No"], ["O"]),
    ]


def test_columns_are_chosen_by_number(read):
    content = "Cats NNS B-NP\nnap VBP B-VP\n"
    assert read("data.txt", content)[0].tags == ["B-NP", "B-VP"]
    assert read("data.txt", content, label_column=2)[0].tags == ["NNS", "VBP"]
    assert read("data.txt", content, feature_columns=2)[0].text.features == [["NNS"], ["VBP"]]
    with pytest.raises(UserError, match="has no column '4'"):
        read("data.txt", content, label_column=4)
    with pytest.raises(UserError, match="both the label and one of --feature_columns"):
        read("data.txt", content, feature_columns=3)


CONLLU = "# text = don't #go\n" + "".join(
    "\t".join([number, form, "_", upos, xpos, *"_____"]) + "\n"
    for number, form, upos, xpos in [
        ("1-2", "don't", "_", "_"),
        ("1", "do", "AUX", "VB"),
        ("2", "n't", "PART", "RB"),
        ("2.1", "you", "PRON", "PRP"),
        ("3", "#go", "VERB", "VB"),
    ]
)


@pytest.mark.parametrize("name", ["data.conllu", "data.txt"])
def test_conllu_gives_words_and_either_tag(read, name):
    assert pairs(read(name, CONLLU)) == [(["do", "n't", "#go"], ["AUX", "PART", "VERB"])]
    assert read(name, CONLLU, label_column="XPOS")[0].tags == ["VB", "RB", "VB"]


def test_a_short_conllu_line_is_named(read):
    with pytest.raises(UserError, match="line 7 has 2 tab-separated fields"):
        read("data.conllu", CONLLU + "4\tnow\n")


@pytest.mark.parametrize("repeats", [1, 700, 60_000])
def test_a_file_without_blank_lines_is_told_so(train, repeats):
    outcome = train("data.tsv", "it\tO\nmay\tC\n" * repeats)
    assert outcome.status == 1
    assert "needs a blank line after each" in outcome.err.splitlines()[-1]


@pytest.mark.parametrize("name", ["data.csv", "data.tsv"])
@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize("blank", ["\n\n", "\n\t\n"])
def test_a_column_file_saved_as_csv_is_not_taken_for_texts(read, name, separator, blank):
    with pytest.raises(UserError, match="one token a line, with commas or semicolons"):
        read(name, CLEAN.replace("\n\n", blank).replace("\t", separator))


tokens = st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters=" "), min_size=1)
labelled_tokens = st.tuples(tokens, st.sampled_from(["O", "C", "B-Ä", "#"]))


@given(
    sentences=st.lists(st.lists(labelled_tokens, min_size=1, max_size=5), max_size=5),
    separator=st.sampled_from(["\t", " "]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_tokens_come_back(read, sentences, separator, end):
    sentences = [[("First", "O"), ("one", "C")], *sentences]
    blocks = ("".join(token + separator + label + end for token, label in s) for s in sentences)
    found = read("data.txt", end.join(blocks), input_format="columns")
    assert [list(zip(s.tokens, s.tags, strict=True)) for s in found] == sentences
