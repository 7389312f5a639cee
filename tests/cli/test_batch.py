import csv

import pytest

from cgt.cli.cells import guarded


@pytest.mark.parametrize(
    "data",
    [
        b"3,5,7\n2,2\n",
        b"\xef\xbb\xbf3,5,7\r\n\r\n2,2\r\n",
        b"heap 1;heap 2;heap 3\n3;5;7\n2;2;\n;;\n",
        b'"3","5","7",,\r"2","2","",,',
        b'position\n"3,5,7"\n"2,2"\n',
        b'id;Position;outcome\n1;3,5,7;win\n2;"2,2";loss\n',
        b"sep=,\nMy heaps,,\na,b,c\n3,5,7.0\n2,2,\n",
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


@pytest.mark.parametrize("header", [",a,b", "id,a,b", ",0,1"])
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
        "id;a\n1;1 200",
        "id;a;b\n1;1,200;5",
        "position;outcome\n1 200;win",
    ],
)
def test_grouped_thousands_are_refused(run, text):
    positions, status, said = batch(run, text)
    assert (positions, status) == ([], 2)
    assert "ambiguous" in said


def test_spaces_alone_part_heaps(run):
    assert batch(run, "1 200\n3 5 100;;\n") == (["1,200", "3,5,100"], 0, "")


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "  "])
@pytest.mark.parametrize(
    "name", ["Nr", "Nr.", "No.", "N°", "row", "Line", "ID", "index", "case", "row_id", "S/N"]
)
def test_row_numbers_are_left_out(run, name, delimiter):
    text = f"{name},heap 1,heap 2\n1,3,4\n2,5,6\n".replace(",", delimiter)
    positions, status, said = batch(run, text)
    assert (positions, status) == (["3,4", "5,6"], 0)
    assert "left out" in said


@pytest.mark.parametrize(
    "header",
    ["#,a,b", "Nr,1,2", "row,row 1,row 2", "Task,heap 1,heap 2", "My heaps\nAufg.,heap 1,heap 2"],
)
def test_other_headers_over_row_numbers(run, header):
    positions, status, said = batch(run, f"{header}\n1,3,4\n2,5,6\n3,7,8\n")
    assert (positions, status) == (["3,4", "5,6", "7,8"], 0)
    assert "left out" in said


@pytest.mark.parametrize(
    "header",
    [
        "My test positions",
        "No ties here",
        "Test these now",
        "first,heap 2,heap 3",
        "a,b1,b2",
        "row,y,z",
    ],
)
def test_a_title_or_a_first_heap_is_no_index(run, header):
    rows = "1,2,3\n2,4,6\n3,3,3\n"
    text = f"{header}\n{rows if ',' in header else rows.replace(',', ' ')}"
    assert batch(run, text)[:2] == (["1,2,3", "2,4,6", "3,3,3"], 0)


def test_row_numbers_with_gaps_between_spaces(run):
    assert batch(run, "Nr a b\n1 3 5\n3 4 4\n")[:2] == (["3,5", "4,4"], 0)


@pytest.mark.parametrize("header", [",position", ",0", ",heap"])
def test_the_index_of_a_single_column(run, header):
    assert batch(run, f"{header}\n0,3\n1,5\n")[:2] == (["3", "5"], 0)


@pytest.mark.parametrize(
    ("header", "doubted"),
    [
        ("row 1,row 2", False),
        ("row,row", False),
        ("row,row.1", False),
        ("Row A,Row B", False),
        ("heap,heap", False),
        ("row,column", True),
        ("a,b", True),
        ("left,right", True),
        ("Aufg.,a", True),
    ],
)
def test_a_first_heap_that_counts_up_is_kept(run, header, doubted):
    positions, status, said = batch(run, f"{header}\n1,4\n2,6\n3,8\n")
    assert (positions, status) == (["1,4", "2,6", "3,8"], 0)
    assert ("read as part of the position" in said) == doubted


@pytest.mark.parametrize(
    ("text", "positions", "said"),
    [
        ("row,heap\n9,4\n12,6", ["4", "6"], "left out"),
        ("row,a,b\n7,4,1\n2,6,1", ["4,1", "6,1"], "left out"),
        ("number,limit\n9,4\n3,6", ["9,4", "3,6"], "read as part of the position"),
    ],
)
def test_a_heading_that_may_name_either(run, text, positions, said):
    read, status, notes = batch(run, text)
    assert (read, status) == (positions, 0)
    assert said in notes


def test_row_numbers_in_a_later_column_are_pointed_out(run):
    positions, status, said = batch(run, "heap,Nr\n5,1\n")
    assert (positions, status) == (["5,1"], 0)
    assert "'Nr' of standard input is read as part of the position" in said


def test_a_row_of_dashes_heads_no_index(run):
    assert batch(run, "a,b\n-,-\n3,5\n")[:2] == (["3,5"], 2)


def test_a_row_number_alone_is_no_position(run):
    positions, status, said = batch(run, "Nr,a\n1,5\n2,\n")
    assert (positions, status) == (["5"], 2)
    assert "line 3: It has no position" in said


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
