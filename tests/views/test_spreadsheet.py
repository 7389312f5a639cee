"""CSV that a spreadsheet leaves as it is."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgt.views.spreadsheet import guarded, unguarded

SIGNS = """
    @dataclass(frozen=True)
    class Signs(cgt.Game):
        word: str = "=1+1"
        def start(self): return self.word
        def options(self, word): return [word[1:]] if word[1:] else []
        def format(self, word): return word
"""


def rows(run, *words):
    return list(csv.reader(run(*words, "--format", "csv").out.splitlines()))


@pytest.mark.parametrize(
    "text",
    ["+-1", "-1/2", "-1*", "-1-2", "-1,2", "=A1", " =A1", "@x", "\tx", "\uff1d1", "1/2", "2-3"],
)
def test_what_a_spreadsheet_would_change_is_guarded(text):
    assert guarded(text) == f"'{text}"


@pytest.mark.parametrize(
    "text", ["", "-1", "0", "0.07", "-0.5", "1e-05", "3,5", "*2", "{2|-1/2}", "1/2*", "../.."]
)
def test_numbers_and_harmless_text_are_left_alone(text):
    assert guarded(text) == text


@given(st.text("'=-+/,01a ", max_size=5).filter(lambda text: not text.endswith("'")))
def test_a_guard_comes_off_again(text):
    assert unguarded(guarded(text)) == text


def test_values_are_guarded_by_every_command(run):
    table = rows(run, "tabulate", "domineering", "--rows", 2, "--columns", "1..5")
    assert [value for _, value in table[1:]] == ["1", "'+-1", "{2|-1/2}", "Miny(2)", "'1/2"]
    listed = rows(run, "positions", "domineering", "../..")
    assert ["../..", "first", "'+-1"] in listed
    assert ["../##", "right", "-1"] in listed


def test_parameters_positions_and_moves_are_guarded(run, plugin):
    path = plugin(SIGNS)
    table = rows(run, "tabulate", path, "--word", "=@,1-23", "--ask", "best_moves")
    assert table[1:] == [["'=@", "'@"], ["'1-23", "-23"]]
    assert ["1,200", "loss"] in rows(run, "positions", path, "--word", "1,200")
