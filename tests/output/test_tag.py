import csv
import datetime
import decimal
import io
import json
import os
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

import mltagger
from mltagger.cli.main import main

STREAMS = ["conll", "jsonl", "csv", "color", "doccano", "labelstudio"]
PAGES = ["html", "review"]


def records(outcome):
    """`Infinity` and `NaN` are not JSON."""
    return [json.loads(line, parse_constant=pytest.fail) for line in outcome.out.splitlines()]


def rows(outcome):
    return list(csv.reader(io.StringIO(outcome.out, newline="")))


def test_column_input_comes_back_in_the_originals_form(tag):
    outcome = tag("hedges", "It\tT\tO\nmay\tT\tC\n\nNo\tT\tO\n\n\n")
    assert outcome.out == "It T O\t0.125\t0.95\nmay T C\t0.95\t0.95\n\nNo T O\t0.125\t0.125\n\n"
    assert "new.txt: format columns" in outcome.err


@pytest.mark.parametrize(
    ("content", "flags", "printed"),
    [
        ("Cats NOUN\nnap NOUN\n", [], "Cats\tNOUN\tNOUN\nnap\tNOUN\t<V>\n\n"),
        ("nap NOUN B-NP\n\n", ["--label_column=2", "--input_format=columns"],
         "nap\tNOUN\tB-NP\tNOUN\t<V>\n\n"),
        ("1\tnap\t_\tNOUN" + "\t_" * 6, [], "1\tnap\t_\tNOUN" + "\t_" * 6 + "\tNOUN\t<V>\n\n"),
        ('{"tokens": ["a\\tb"], "tags": ["X"]}', [], "a b\tX\tNOUN\n\n"),
        ("Cats nap\n", [], "Cats\tNOUN\nnap\t<V>\n\n"),
    ],
)  # fmt: skip
def test_a_supervised_model_prints_gold_and_then_its_tag(tag, content, flags, printed):
    assert tag("parts", content, "--output_format=conll", *flags).out == printed


def test_jsonl_has_the_text_its_offsets_and_the_other_fields(tag):
    outcome = tag("hedges", 'id,text\n7," It  may, née"\n8,\n', name="new.csv")
    first, empty = records(outcome)
    assert first == {
        "text": " It  may, née",
        "label": "C",
        "score": 0.95,
        "label_scores": {"C": 0.95},
        "text_labels": ["C"],
        "tokens": ["It", "may", ",", "née"],
        "labels": ["O", "C", "O", "O"],
        "scores": [0.125, 0.95, 0.125, 0.125],
        "spans": [
            {"start": 1, "end": 2, "label": "C", "text": "may"}
            | {"score": 0.95, "start_char": 5, "end_char": 8}
        ],
        "offsets": [[1, 3], [5, 8], [8, 9], [10, 13]],
        "input": {"id": "7"},
    }
    assert (empty["tokens"], empty["input"]) == ([], {"id": "8"})


def test_each_record_keeps_its_place_around_long_and_empty_ones(tag):
    texts = ["may", "word " * 40_000 + "may", "", "x" * 100_000, "a\u2028b\x85c", "It may", ""]
    found = records(tag("hedges", "\n".join(texts) + "\n"))
    assert [record["text"] for record in found] == texts
    assert [len(record["scores"]) for record in found] == [1, 40_001, 0, 1, 3, 2, 0]
    assert [record.get("label") for record in found] == ["C", "C", None, "O", "O", "C", None]


def test_the_threshold_reaches_every_model(tag):
    (record,) = records(tag("hedges", "It seems about right", "--threshold=0.2", "--also=hedges"))
    assert record["labels"] == record["also"][0]["labels"] == ["O", "C", "C", "O"]


def test_further_models_stand_beside_the_first(tag):
    def output(format):
        return tag("hedges", "Ann may", "--also=names", "--also=parts", f"--output_format={format}")

    assert output("conll").out == "Ann\t0.125\t0.95\tB-PER\tNOUN\nmay\t0.95\t0.95\tO\tNOUN\n\n"
    assert [other["model"] for other in records(output("jsonl"))[0]["also"]] == ["names", "parts"]
    row = dict(zip(*rows(output("csv")), strict=True))
    assert row["flagged"] == "may"
    assert (row["flagged (names)"], row["flagged (parts)"]) == ("Ann [PER]", "Ann/NOUN may/NOUN")


def test_csv_gives_the_table_back_with_the_results_beside_it(tag):
    content = 'score;text\n5;"It seems\nit may, ""so"""\n1;No\n3;\n'
    assert rows(tag("hedges", content, "--output_format=csv", name="new.csv")) == [
        ["score", "text", "predicted_label", "score (2)", "flagged"],
        ["5", 'It seems\nit may, "so"', "C", "0.950000", "seems | may"],
        ["1", "No", "O", "0.125000", ""],
        ["3", "", "", "", ""],
    ]


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =A1", "\t=A1", "\r=A1"])
def test_no_csv_cell_is_a_formula(tag, cell):
    content = json.dumps({"text": cell, cell: cell, "number": -1.5, "typed": "-2"})
    header, row = rows(tag("hedges", content, "--output_format=csv", "--threshold=0.1"))
    assert header[1] == row[0] == row[1] == "'" + cell
    assert row[2:4] == ["-1.5", "-2"]
    assert row[-1] == "'" + cell.strip()


def test_csv_keeps_a_field_that_first_appears_late_even_before_a_bad_record(tag):
    content = '{"text": "a few words"}\n' * 9000 + '{"late": [1], "text": "b"}\n{oops\n'
    outcome = tag("hedges", content, "--output_format=csv")
    table = rows(outcome)
    assert [row[:2] for row in (table[0], table[1], table[-1])] == [
        ["text", "late"],
        ["a few words", ""],
        ["b", "[1]"],
    ]
    assert (len(table), outcome.status) == (9002, 1)


def test_csv_refuses_more_fields_than_a_spreadsheet_has_columns(tag):
    wide = {"text": "a"} | dict.fromkeys(map(str, range(16_000)))
    assert "--output_format=jsonl" in tag("hedges", [wide], "--output_format=csv").err


def test_every_format_carries_all_the_labels(tag, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")

    def output(format):
        return tag("moods", "fun but vile\ndull\n", f"--output_format={format}")

    both, neither = records(output("jsonl"))
    assert (both["text_labels"], neither["text_labels"]) == (["anger", "joy"], [])
    assert both["label_scores"] == {"anger": 0.9, "joy": 0.8}
    assert rows(output("csv"))[:2] == [
        ["text", "predicted_label", "score", "flagged", "text_labels", "score_anger", "score_joy"],
        ["fun but vile", "anger", "0.900000", "fun [joy] | vile [anger]", "anger | joy",
         "0.900000", "0.800000"],
    ]  # fmt: skip
    lines = output("conll").out.splitlines()
    assert (lines[0], lines[4]) == ("fun\t0.8\t0.9\tjoy\tanger|joy", "dull\t0.125\t0.125\tO\tO")
    assert output("color").out == "0.90 anger, joy  [fun]/joy but [vile]/anger\n0.12 -      dull\n"


@pytest.mark.parametrize("format", ["jsonl", "doccano"])
def test_json_never_holds_infinity_or_half_a_character(tag, format):
    content = '{"text": "may \\ud83d", "big": 1e999, "deep": [NaN, {"a": -Infinity}]}'
    (record,) = records(tag("hedges", content, f"--output_format={format}"))
    assert record["input"] == {"big": None, "deep": [None, {"a": None}]}


def test_dates_and_decimals_come_through_from_parquet(tag, cli):
    import pyarrow.parquet

    row = {"text": "may", "day": datetime.date(2026, 1, 2), "price": decimal.Decimal("1.50")}
    row |= {"at": datetime.datetime(2026, 1, 2, 3, 4), "gap": float("nan"), "raw": b"a"}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), "new.parquet")
    (record,) = records(cli("tag", "hedges", "new.parquet"))
    cells = dict(
        zip(*rows(cli("tag", "hedges", "new.parquet", "--output_format=csv")), strict=True)
    )
    for fields in (record["input"], cells):
        assert (fields["day"], str(fields["price"])[:3]) == ("2026-01-02", "1.5")
        assert re.match("2026-01-02.03:04", fields["at"])
        assert not fields["gap"]


def test_a_model_is_named_with_the_method_that_replaces_its_own(tag):
    outcome = tag("hedges", "may", "--method=backprop", "--also=toxic", "--output_format=color")
    names = [line.partition("  ")[0] for line in outcome.out.splitlines()]
    assert names == ["hedges (backprop)", "toxic", ""]


def test_color_highlights_flagged_words_and_obeys_nothing_in_the_text(tag, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    content = json.dumps({"tokens": ["\x1b[2J", "may", "a\nb"]})
    out = tag("hedges", content, "--output_format=color").out
    assert re.findall(r";48;5;\d+m(.*?)\x1b\[0m", out) == ["may"]
    assert re.sub(r"\x1b\[[\d;]*m", "", out) == "0.95 C  \\x1b[2J may a b\n"


@pytest.mark.parametrize(
    ("model", "line"),
    [
        ("names", "[Ann Lee]/PER may nap, vile"),
        ("moods", "0.90 anger  Ann Lee may nap, [vile]/anger"),
        ("parts", "Ann/NOUN Lee/NOUN may/NOUN nap/<V> ,/NOUN vile/NOUN"),
    ],
)
def test_no_color_leaves_brackets(tag, monkeypatch, model, line):
    monkeypatch.setenv("NO_COLOR", "1")
    assert tag(model, "Ann Lee may nap, vile", "--output_format=color").out == line + "\n"


@pytest.mark.parametrize("format", STREAMS)
def test_records_before_a_bad_one_get_their_results(tag, format):
    content = '{"text": "zebra"}\n' * 500 + "{oops\n" + '{"text": "zebra"}\n'
    outcome = tag("hedges", content, f"--output_format={format}")
    assert outcome.status == 1
    assert "new.txt, line 501 is not a JSON object" in outcome.err
    assert sum("zebra" in line for line in outcome.out.splitlines()) == 500


@pytest.mark.parametrize("format", STREAMS + PAGES)
def test_empty_input_is_no_error(tag, format):
    outcome = tag("hedges", "", f"--output_format={format}")
    assert outcome.status == 0
    assert bool(outcome.out) == (format in ("csv", "labelstudio", *PAGES))


@pytest.mark.parametrize("operands", [[], ["-"]])
def test_standard_input_is_read(tag, cli, operands):
    outcome = cli("tag", "hedges", *operands, stdin="\ufefftext,id\r\nIt may,1\r\n")
    assert [record["tokens"] for record in records(outcome)] == [["It", "may"]]


@pytest.mark.parametrize("format", STREAMS)
def test_memory_does_not_grow_with_the_input(word_list, monkeypatch, format):
    monkeypatch.setattr(word_list, "chunk_tokens", 200)
    peaks = peak_memory(monkeypatch, format, "It may be so, I said.\n", (500, 2500))
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_large_fields_beside_short_texts_do_not_pile_up(word_list, monkeypatch, format):
    line = json.dumps({"text": "may", "attachment": "x" * 200_000}) + "\n"
    peaks = peak_memory(monkeypatch, format, line, (120, 360))
    assert peaks[1] < 1.2 * peaks[0]


def peak_memory(monkeypatch, format, line, sizes):
    peaks = []
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
        monkeypatch.setattr(sys, "stdout", nowhere)
        for lines in (1, *sizes):  # The first run pays for imports.
            Path("new.txt").write_text(line * lines)
            tracemalloc.start()
            with pytest.raises(SystemExit, match="0"):
                main(["tag", "hedges", "new.txt", f"--output_format={format}"])
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    return peaks[1:]


@pytest.fixture
def command():
    data = [("It may rain", 1), ("It rains", 0)]
    mltagger.train(data, method="relative_frequency", dev_fraction=0, output_dir="run")
    return [sys.executable, "-m", "mltagger", "tag", "run"]


def test_a_closed_pipe_ends_it_quietly(command):
    Path("new.txt").write_text("It may rain.\n" * 50_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "new.txt"], **pipes) as process:
        assert json.loads(process.stdout.readline())["text"] == "It may rain."
        process.stdout.close()
        assert process.stderr.read() == "Reading new.txt: format text (one record a line)\n"
    assert process.returncode == 0


def test_each_line_typed_at_a_terminal_is_answered_at_once_in_colour(command, monkeypatch):
    pty, select = pytest.importorskip("pty"), pytest.importorskip("select")
    monkeypatch.delenv("NO_COLOR", raising=False)
    ours, theirs = pty.openpty()
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=subprocess.DEVNULL)
    try:
        for word in (b"may", b"rain"):
            os.write(ours, word + b"\n")
            seen = b""
            while b"m" + word + b"\x1b[0m" not in seen:
                assert select.select([ours], [], [], 600)[0], seen
                seen += os.read(ours, 1000)
        os.write(ours, b"\x04")
        assert process.wait(600) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
