"""A table whose twins were merged on a sample opens if they truly agree, and only then."""

import shutil

import pytest
from plain import TABLES

from cgt.model import twins
from cgt.model.job import Job

COUNTS = {"win": 4590, "loss": 1581, "draw": 0}
LOOP = {9: [6, 1], 6: [9], 1: [4], 4: [0], 0: [], 5: [2], 2: [1]}  # 1 and 5 are both lost


@pytest.fixture
def solve(run, tmp_path):
    """Run a command on a copy of a released table, whose plugin declares nothing."""
    shutil.copy(TABLES / "v2" / "mirrored.py", tmp_path)
    shutil.copytree(TABLES / "v2" / "mirrored", tmp_path / "table")
    return lambda *words: run(
        "solve", tmp_path / "mirrored.py", "--table", tmp_path / "table", "--json", *words
    )


def test_who_wins_needs_no_check(solve):
    result = solve("--all")
    assert (result.json["counts"], result.err) == (COUNTS, "")


def test_remoteness_is_checked_and_the_whole_table_then_answers(solve):
    result = solve("--remoteness", "--histogram")
    assert result.err.count("@cgt.symmetric") == 1
    assert (result.json["remoteness"], result.json["counts"]) == (107, COUNTS)
    assert sum(row["positions"] for row in result.json["histogram"]) == 6171


def test_with_the_line_added_it_opens_at_once(solve, tmp_path):
    path, line = tmp_path / "mirrored.py", "    def normalize"
    path.write_text(path.read_text().replace(line, f"    @cgt.symmetric\n{line}"))
    result = solve("--remoteness")
    assert (result.json["remoteness"], result.err) == (107, "")


@pytest.mark.parametrize(
    ("options", "twin", "wanted", "claim"),
    [
        ("range(max(0, n - 3), n)", "n % 4", ["--remoteness"], "remoteness"),
        ("range(max(0, n - 3), n)", "n % 4 and 2", ["--misere"], "outcome"),
        (f"{LOOP}[n]", "5 if n == 1 else n", [], "outcome"),
    ],
    ids=["remoteness", "misere", "cycles"],
)
def test_a_table_whose_twins_differ_is_refused(
    run, plugin, tmp_path, monkeypatch, options, twin, wanted, claim
):
    path = plugin(f"""
        class Heap(cgt.Game):
            def start(self): return 9
            def options(self, n): return {options}
            def normalize(self, n): return {twin}
    """)
    words = ["solve", path, "--table", tmp_path / "table", *wanted]
    with monkeypatch.context() as trusting:
        trusting.setattr(Job, "twins_agree", lambda *_: True)
        trusting.setattr("cgt.solving.cache.Promises.__bool__", lambda _: False)
        assert run(*words).status == 0
    monkeypatch.setattr(twins, "MOST_MOVES", 0)
    result = run(*words)
    assert result.status == 2
    assert f"merges twins that may differ in {claim}. Position" in result.err
    verified = run("table", "verify", tmp_path / "table", path)
    assert "merges twins that may differ" in verified.out + verified.err
