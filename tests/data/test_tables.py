import csv
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mltagger import UserError

RECORDS = [
    ("A warm, funny film.", "1"),
    ('She said "wow"; twice.', "1"),
    ("Two hours\nI want back.", "0"),
    ("#dull from start | end", "0"),
]
ROWS = [["id", "text", "label"], *([str(n), *record] for n, record in enumerate(RECORDS))]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def pairs(sentences):
    return [(sentence.text.raw, sentence.labels[0]) for sentence in sentences]


@pytest.mark.parametrize("name", ["data.csv", "data.tsv", "DATA.TXT"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [row[::-1] for row in ROWS],
        [[*row[1:], row[0]] for row in ROWS],
        [[*row, "", ""] for row in ROWS],
        [["Film reviews", "", ""], [], *ROWS],
        [["Exported on Monday"], *ROWS],
        [*ROWS[:2], [], ["", "", ""], *ROWS[2:], []],
        [*ROWS[:3], ROWS[0], *ROWS[3:]],
        [["", "Review ", "SENTIMENT"], *ROWS[1:]],
    ],
)
def test_ways_of_saving_a_table_read_alike(read, name, separator, rows):
    assert pairs(read(name, table(rows, delimiter=separator))) == RECORDS


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + table(ROWS),
        "sep=;\n" + table(ROWS, delimiter=";"),
        table(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\n").rstrip(),
        table(RECORDS),
        table([["id", "what_they_wrote", "liked"], *ROWS[1:]]),
    ],
)
def test_columns_are_found_without_help(read, content):
    assert pairs(read("data.csv", content)) == RECORDS


def test_spaces_after_the_commas_are_no_part_of_the_cells(read):
    sentences = read("data.csv", 'label, text\n1, "Fine, really"\n0, So dull\n')
    assert pairs(sentences) == [("Fine, really", "1"), ("So dull", "0")]


def test_a_quote_may_be_just_a_character_between_tabs(read):
    texts = ['"Never closed', "A plain one", '"Great" it is not', 'Only 5"']
    sentences = read("data.tsv", "text\tlabel\n" + "".join(f"{text}\t1\n" for text in texts))
    assert [sentence.text.raw for sentence in sentences] == texts


def test_unclear_columns_are_listed_with_the_flags_that_name_them(read):
    content = "title,verdict,stars\nGood one,It was so good,5\nBad one,It was bad,1\n"
    with pytest.raises(UserError, match=r"'title', 'verdict', 'stars'.*--text_column and --label"):
        read("data.csv", content)
    sentences = read("data.csv", content, text_column="Verdict", label_column=3)
    assert pairs(sentences) == [("It was so good", "5"), ("It was bad", "1")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,label\nFine,1\n"Open,1\nNext,0\n', "line 3: a quote opens"),
        ('label,text\n1,"Open\n0,Next\n', "line 2: a quote opens"),
        ('text,label\n"Open,1\nNext,0\n"Quoted, this",1\n', "line 2: a quote opens"),
        ("text,label\n" + "Fine,1\n" * 500 + '"Open,1\nNext,0\n', "line 502: a quote opens"),
        ("text,label\nFine,1\nNo, not at all,0\n", "line 3 has 3 cells.*Put quotes"),
        ("text,label,label\nFine,1,0\n", "two columns named 'label'"),
        ("Just texts here\nAnd no labels\n", "needs a text and a label"),
        ("text,label\n" + "x" * 2_000_002 + ",1\n", "line 2.*2,000,000 characters"),
    ],
    ids=range(8),
)
def test_a_broken_table_gets_its_line_and_cause(read, content, message):
    with pytest.raises(UserError, match=message):
        read("data.csv", content)


def test_rows_without_text_or_label_are_counted_and_never_negative(train):
    outcome = train("data.csv", table([*ROWS, [5, "", 1], [6, "No label", ""], [7, "Nor", "N/A"]]))
    assert "left out 1 records with no text, 2 records with no label" in outcome.err
    assert "Negative: 2 records" in outcome.err


def test_long_cells_are_read_whole(read):
    texts = ["x" * 200_000, "word " * 20_000, "a" + "- " * 50_000, "Short one"]
    sentences = read("data.csv", table([["said", "liked"], *([text, 1] for text in texts)]))
    assert [sentence.text.raw for sentence in sentences] == texts
    assert [len(sentence.tokens) for sentence in sentences[:2]] == [1, 20_000]


texts = st.text(st.sampled_from("ab é,;|\"'#\n\r"), min_size=1).filter(str.strip)


@given(
    records=st.lists(st.tuples(texts, st.sampled_from(["0", "1"])), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    order=st.permutations(range(3)),
)
def test_whatever_the_csv_module_writes_comes_back(read, records, separator, quoting, order):
    rows = [("text", "label", "id"), *((*record, "7") for record in records)]
    content = table([[row[i] for i in order] for row in rows], delimiter=separator, quoting=quoting)
    assert pairs(read("data.csv", content)) == records


@pytest.mark.parametrize(
    "content",
    [
        "Great value,pos\nToo slow for me,neg\nComment,neg\n",
        "Message,neg\nWorks as it should,pos\nBroke in a week,neg\n",
        "Call me back today,y\nAll sorted now,n\nStill no answer,y\n",
        "Thanks a lot,review\nWhere is it,query\nNicely packed too,review\n",
        "It hangs at the start,crash\nAdd some colour,idea\nLet us sort it,idea\n",
        'label,text\n1,"Do this:\n0, then that"\n0,"Fine"\n1,Last one\n',
    ],
)
def test_a_row_that_looks_like_a_header_is_still_a_record(read, content):
    assert len(read("data.csv", content)) == 3


def test_texts_of_like_length_with_no_header_are_not_a_column_file(read):
    assert pairs(read("data.txt", "So very good;1\nNot so good;0\n"))[1] == ("Not so good", "0")


def test_a_doubtful_first_row_is_asked_about(read):
    content = "Thanks,praise\nWhere is my order,query\nIt came broken,fault\n"
    with pytest.raises(UserError, match=r"line 1 could be a header.*--header or --noheader"):
        read("data.csv", content)
    assert [len(read("data.csv", content, header=given)) for given in (True, False)] == [2, 3]
    assert len(read("data.csv", content + "Where is it now,query\nIt is bent,fault\n" * 9)) == 20


def test_any_separator_can_be_named(read):
    assert pairs(read("data.txt", "Up, at last@1\nSo down@0\n", separator="@"))[0] == (
        "Up, at last",
        "1",
    )
    with pytest.raises(UserError, match="Say which, with --separator"):
        read("data.csv", "a b,1;c d\ne f,0;g h\n")


def test_a_column_of_counts_is_not_the_text(read):
    assert pairs(read("data.csv", "said,words,label\nSo good,2,1\n")) == [("So good", "1")]


def test_a_row_for_each_token_makes_sentences(read):
    content = "Sentence #,Word,POS,Tag\ns1,Bo,NNP,B-per\n,NA,NN,O\ns2,It,PRP,O\ns2,is,VBZ,O\n"
    assert [(record.tokens, record.tags) for record in read("data.csv", content)] == [
        (["Bo", "NA"], ["B-per", "O"]),
        (["It", "is"], ["O", "O"]),
    ]


@given(
    records=st.lists(
        st.tuples(
            st.sampled_from(["Text", "review", "so it goes", "a, b; c", 'say "no" to it', "y"]),
            st.sampled_from(["y", "n", "comment", "tag", "1", "0"]),
        ),
        min_size=1,
        max_size=3,
    ),
    separator=st.sampled_from(",;\t|"),
    headed=st.booleans(),
)
@example(records=[("y", "comment")], separator=",", headed=False)
def test_a_random_table_gives_every_row_or_a_question(read, records, separator, headed):
    records = records + [
        (f"the {number}th text here", label) for number, (_, label) in enumerate(records * 2)
    ]
    content = table([("text", "label")] * headed + records, delimiter=separator)
    try:
        assert pairs(read("data.csv", content)) == records
    except UserError as error:
        assert "--" in str(error)
        named = {"text_column": 1, "label_column": 2, "separator": separator, "header": headed}
        assert pairs(read("data.csv", content, **named)) == records
