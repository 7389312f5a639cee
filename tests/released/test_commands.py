"""What the first release printed. `commands.json` was recorded from it: add, but never change."""

import json
import re
import shutil
from pathlib import Path

import pytest
from plain import EXAMPLES, TABLES

HERE = Path(__file__).parent
ANSWERED_SINCE = [["solve", "domineering", "--misere"]]  # the release refused these
ADDED_KEYS = {"atomic_weight", "reduced", "outcomes"}
RECORDED = json.loads((HERE / "commands.json").read_text(encoding="utf-8"))
RECORDED = [case for case in RECORDED if case["words"] not in ANSWERED_SINCE]


def comparable(words, text):
    """The output without its times, and with JSON parsed. Listings promise no order."""
    lines = re.sub(r"in \d+\.\d+ s\.", "in a moment.", text).splitlines()
    if words[0] == "positions":
        lines.sort()
    return [parsed(line) if line.startswith('{"') else line for line in lines]


def parsed(line):
    record = json.loads(line, parse_float=lambda text: round(float(text), 9))
    record.pop("seconds", None)
    if "compiled" in record:  # which depends on how long the solve takes
        record["compiled"] = type(record["compiled"])
    return record


def added_to(record, released):
    """A record without what a later release may add: games, checks that pass, and new keys."""
    if isinstance(record, dict):
        record = {key: each for key, each in record.items() if key not in ADDED_KEYS}
    for key in ("games", "passed"):
        if isinstance(record, dict) and key in record:
            record[key] = [entry for entry in record[key] if entry in released[key]]
    return record


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: " ".join(case["words"]))
def test_a_command_prints_what_it_did(case, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, folder in {
        "examples": EXAMPLES,
        "tables": TABLES,
        "plugins": HERE / "plugins",
    }.items():
        if name in " ".join(case["words"]):
            shutil.copytree(folder, tmp_path / name)
    words = case["words"]
    result = run(*words, typed=case["typed"])
    text = Path(words[-1]).read_text(encoding="utf-8") if "--out" in words else result.out
    expected = comparable(words, case["out"])
    found = [added_to(record, expected[0]) for record in comparable(words, text)]
    assert (result.status, found) == (case["status"], expected), result.err
