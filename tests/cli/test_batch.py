import csv
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgt.cli.batch import Batch
from cgt.errors import InputError
from cgt.games import Nim
from cgt.model.kinds import rules_of
from cgt.views.spreadsheet import guarded


@pytest.mark.parametrize(
    "data",
    [
        b"3,5,7\n2,2\n",
        b"\xef\xbb\xbf3,5,7\r\n\r\n2,2\r\n",
        b"heap 1;heap 2;heap 3\n3;5;7\n2;2;\n;;\n",
        b'"3","5","7",,\r"2","2","",,',
        b'position\n"3,5,7"\n"2,2"\n',
        b'id;Position;outcome\n1;3,5,7;win\n2;"2,2";loss\n',
        b"sep=,\nMy heaps,,\nx1,x2,x3\n3,5,7.0\n2,2,\n",
        "3\t5\t7\n2\t2\t\n".encode("utf-16"),
    ],
)
def test_a_batch_as_spreadsheets_save_it(run, data):
    result = run("solve", "nim", "--batch", "-", "--json", typed=data)
    assert result.status == 0
    answers = [(line["position"], line["outcome"]) for line in result.lines]
    assert answers == [("3,5,7", "win"), ("2,2", "loss")]


@pytest.mark.parametrize("line", ["3,x,5", "3,,5", "3,5;7", '"1,200",5', "3.5"])
@pytest.mark.parametrize("number", [1, 2])
def test_a_batch_names_the_line_it_cannot_read_and_answers_the_rest(run, tmp_path, line, number):
    lines = ["1,1", "1,2"]
    lines.insert(number - 1, line)
    (tmp_path / "batch.csv").write_text("\n".join(lines))
    result = run("solve", "nim", "--batch", tmp_path / "batch.csv")
    assert result.status == 2
    assert f"batch.csv, line {number}:" in result.err
    assert result.out == "1,1: loss\n1,2: win; best: 1 from 2\n"


def test_listed_positions_are_read_back_as_a_batch(run):
    listed = run("positions", "waldo", "4^4", "--format", "csv").out
    answers = run("solve", "waldo", "--batch", "-", "--json", typed=listed).lines
    assert [[a["position"], a["outcome"]] for a in answers] == [*csv.reader(listed.split())][1:]


@pytest.mark.parametrize("header", [",x1,x2", "id,x1,x2", ",0,1"])
def test_the_index_of_a_data_frame_is_no_heap(run, header):
    result = run("solve", "nim", "--batch", "-", typed=f"{header}\n0,3,3\n1,5,5\n")
    assert result.out == "3,3: loss\n5,5: loss\n"


def batch(run, text, *game):
    """The positions that a batch is read as, its status, and what is said of it."""
    result = run("solve", *(game or ["nim"]), "--batch", "-", "--json", typed=text)
    return [line["position"] for line in result.lines], result.status, result.err


@pytest.mark.parametrize(
    "text",
    [
        "1 200;1 000;8",
        "1 200,5",
        "1 200\t5",
        "1\u00a0200;5",
        "1\u202f200",
        "1'200;5",
        "1 200;;",
        '"1 200","5"',
        "1,200\t5",
        "id;x1;x2\n1;1 200;",
        "id;x1;x2\n1;1,200;5",
        "position;outcome\n1 200;win",
    ],
)
def test_grouped_thousands_are_refused(run, text):
    positions, status, said = batch(run, text)
    assert (positions, status) == ([], 2)
    assert "ambiguous" in said


def test_spaces_alone_part_heaps(run):
    assert batch(run, "1 200\n3 5 100;;\n") == (["1,200", "3,5,100"], 0, "")


@pytest.mark.parametrize(
    "text",
    [
        "heap 1,heap 2,heap 3,grundy\n1,2,4,7\n3,3,,0",
        "Nr.;HEAP_2;Heap_1;heap_3\n1;2;1;4\n;;;\n2;3;3",
        "Heaps, by hand\n\nSaved,2024-01-31\n#,x0,x1,x2\n1,1,2,4\n# a remark\n2,3,3",
        '"","heap.1","heap.2","heap.3"\n"1",1,2,4\n"2",3,3,',
        ',position\n0,"1,2,4"\n1,"3,3"',
        'Position,remark\n"1,2,4","one\n5,5"\n"3,3",',
        "Position\n1,2,4\n3,3",
        "My heaps, as of today;;\n1;2;4\n3;3;",
        "Saved on 31/01/2024 about noon\n1 2 4\n3 3",
        ",1,2,4\n,3,3",
    ],
)
def test_the_header_says_where_the_position_is(run, text):
    assert batch(run, text)[:2] == (["1,2,4", "3,3"], 0)


def test_spaces_may_part_a_series(run):
    assert batch(run, "id  heap 1  heap 2\n 1   3  4")[:2] == (["3,4"], 0)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("number,limit\n4,3\n7,2\n10,9", "'number', 'limit'"),
        ("row,pile\n1,4\n2,6", "'row', 'pile'"),
        ("row,pile\n2,6\n1,4", "'row', 'pile'"),
        ("My heaps\nheap grundy\n1 1", "'heap', 'grundy'"),
        ("first,heap 2,heap 3\n1,2,3", "'first', 'heap 2', 'heap 3'"),
        ("x1,x2,y1,y2\n1,2,3,4", "'x1', 'x2', 'y1', 'y2'"),
        ("heap,heap.1,heap.2\n1,2,3", "'heap', 'heap.1', 'heap.2'"),
        ("Unnamed: 0.1,Unnamed: 0,a\n0,0,3", "'Unnamed: 0.1', 'Unnamed: 0', 'a'"),
        ("Nr,1,2\n1,3,4", "'Nr', '1', '2'"),
        (",heap\n0,3", "'heap'"),
    ],
)
def test_another_header_is_refused_with_its_columns(run, text, columns):
    positions, status, said = batch(run, text)
    assert (positions, status) == ([], 2)
    assert f"has the columns {columns}, and" in said
    assert "--column" in said


@pytest.mark.parametrize("command", ["sequence kayles --up-to 3", "tabulate kayles --heap 1..3"])
def test_answers_are_not_read_as_heaps(run, command):
    written = run(*command.split(), "--format", "csv").out
    positions, status, said = batch(run, written)
    assert (positions, status) == ([], 2)
    assert "'heap', 'grundy'" in said
    assert batch(run, written, "nim", "--column", "heap")[0][-3:] == ["1", "2", "3"]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
def test_columns_are_read_in_the_order_named(run, delimiter):
    text = "My heaps\nposition,Number,limit\n1,4,3\n2,7,2".replace(",", delimiter)
    named = ["--column", "LIMIT", "nim", "--column=number"]
    assert batch(run, text, *named)[:2] == (["3,4", "2,7"], 0)


@pytest.mark.parametrize(
    ("text", "said"), [("a,b\n1,2", "Its columns are 'a', 'b'"), ("c,C\n1,2", "more than one")]
)
def test_a_named_column_must_be_there_once(run, text, said):
    positions, status, message = batch(run, text, "nim", "--column", "c")
    assert (positions, status) == ([], 2)
    assert said in message


def test_column_serves_roots_and_needs_a_file(run):
    listed = run("positions", "nim", "--roots", "-", "--column", "b", "--sort", typed="a,b\n5,1")
    assert listed.out.split() == ["0", "1"]
    assert "Did you mean --columns" in run("solve", "connect-four", "--column", 3).err


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1,2\nx1,x2\n3,3", "line 1: It is a position, but above the header"),
        ("id,x1,x2\n1,3,3\n2,,", "line 3: It has no position"),
        ("id,x1,x2\n1,3,3\nTotal,3,3", "line 3: It is a row of totals"),
        ("x1,x2\n3,3\n1,2,4", "line 3: It has 3 cells"),
        ('3,3\n"1" 5', "line 2"),
        ('3,3\n"1,2\n4"', "line 2: A quotation mark"),
    ],
)
def test_a_line_that_does_not_fit_is_named(run, text, said):
    positions, status, message = batch(run, text)
    assert (positions, status) == (["3,3"], 2)
    assert said in message


PIECES = [*'012 ,;\t\n"#-é²\r', "position", "x1", "x2", "a"]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from(["", "a"]))
def test_any_text_gives_positions_or_a_refusal(tmp_path, pieces, columns):
    (path := tmp_path / "batch.csv").write_bytes("".join(pieces).encode())
    with suppress(InputError):
        positions = Batch(str(path), rules_of(Nim()), list(columns)).positions
        assert all(type(heap) is int for position in positions.values() for heap in position)


@pytest.mark.parametrize("gap", [" ", "\t", ",", ";"])
@pytest.mark.parametrize("numbers", ["1", "-1", "0", "12", "2 1345 17"])
def test_a_score_is_no_move(run, gap, numbers):
    line = f"7422341735647741166133573473242566 {numbers}".replace(" ", gap)
    positions, status, said = batch(run, line, "connect-four", "--columns", 7, "--rows", 6)
    assert (positions, status) == ([], 2)
    assert "followed by a score" in said


@pytest.mark.parametrize("name", ["=1+1", "-a", "+a,b", "@a", "=a'", "'=a", "'a", "-1,2", "a"])
@pytest.mark.parametrize("own_notation", [False, True])
def test_a_guarded_cell_is_read_back(run, plugin, name, own_notation):
    source = """
        class Word(cgt.Game):
            def start(self): return "a"
            def options(self, position): return ()
    """
    if own_notation:
        source += """
            def format(self, position): return position
            def parse(self, text): return text
        """
    written = name if own_notation else repr(name)
    cell = guarded(written).replace('"', '""')
    assert batch(run, f'position,outcome\n"{cell}",loss', plugin(source)) == ([written], 0, "")


def test_listed_formulas_are_read_back(run, plugin):
    path = plugin("""
        class Signs(cgt.Game):
            def start(self): return "+-+"
            def options(self, position): return [position[1:]] if position[1:] else []
            def format(self, position): return position
    """)
    listed = run("positions", path, "--format", "csv").out
    assert "'+-+" in listed
    assert sorted(batch(run, listed, path)[0]) == ["+", "+-+", "-+"]


def test_a_printed_data_frame_does_not_gain_its_index_as_a_heap(run):
    positions, status, said = batch(run, "   a  b\n0  3  5\n1  1  1")
    assert (positions, status, "names of the rows" in said) == ([], 2, True)
