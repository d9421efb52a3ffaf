import pytest

from mltagger import UserError

WANTED = [("food", "staff"), ("food",), ("staff",)]


def cells(*labels):
    return "text\tlabel\n" + "".join(f"Text number {n}\t{x}\n" for n, x in enumerate(labels))


@pytest.mark.parametrize(
    "content",
    [
        *(cells(f"food{mark}staff", "food", "staff") for mark in ("#", "|", "; ", ", ")),
        cells("['food', 'staff']", "['food']", "['staff']"),
        cells("['food' 'staff']", "['food']", "['staff']"),
        cells('["food", "staff"]', '["food"]', '["staff"]'),
        "id,text,food,staff\n1,Cold and rude,1,1\n2,So cold,1,0\n3,So rude,0,1\n",
        "__label__food __label__staff Cold, rude\nSo cold __label__food\n__label__staff So rude\n",
        '[{"text": "Cold rude", "label": ["food", "staff"]},\n'
        ' {"text": "Cold", "label": ["food"]}, {"text": "Rude", "label": "staff"}]',
    ],
)
def test_every_way_to_write_several_labels_reads_alike(read, content):
    assert [record.labels for record in read("data.txt", content)] == WANTED


def test_a_column_for_each_label_can_be_named_and_ticked(read):
    content = "text,food,staff,paid\nCold and rude,x,X,1\nSo cold,x,,0\nSo rude,,x,1\nFine,,,1\n"
    records = read("data.csv", content, label_column="food,staff")
    assert [record.labels for record in records] == [*WANTED, ()]
    with pytest.raises(UserError, match="line 3: column 'food' must be 0 or 1"):
        read("data.csv", content.replace("cold,x", "cold,7"), label_column="food,staff")


def test_a_cell_with_several_labels_may_come_late(read):
    assert read("data.tsv", cells(*["food", "staff"] * 300, "food#staff"))[-1].labels == WANTED[0]


@pytest.mark.parametrize(
    ("labels", "first"),
    [
        (["4,9", "4", "9"], ("4", "9")),
        (["1,0", "0,0", "1"], ("1,0",)),
        (["Health, beauty", "Toys"], ("Health, beauty",)),
        (["NA", "EU", "APAC"], ("NA",)),
        (["NA", "1", "0"], None),
        (["NA", "POS", "NEG"], None),
    ],
)
def test_the_rest_of_the_column_says_what_a_cell_means(read, labels, first):
    assert read("data.tsv", cells(*labels))[0].labels == first


def test_where_a_mark_may_or_may_not_part_labels_the_flag_decides(read):
    content = cells("food#taste", "food#price")
    with pytest.raises(UserError, match="--label_separator=none or --label_separator='#'"):
        read("data.tsv", content)
    assert read("data.tsv", content, label_separator="#")[0].labels == ("food", "taste")
    assert read("data.tsv", content, label_separator="none")[0].labels == ("food#taste",)


def test_records_with_only_ignored_labels_are_left_out_and_counted(train):
    outcome = train("data.tsv", cells(1, 0, 1, 0, "unsure"), "--ignore_labels=Unsure")
    assert "left out 1 records with only ignore_labels" in outcome.err
