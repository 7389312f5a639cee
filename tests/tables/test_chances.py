"""The tables of games of chance."""

import errno
import itertools
import json
import math
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from dicing import Tangle, plain_chances, shrink_the_work
from plain import EXAMPLES, ROOT, TABLES, posix_only
from tabling import contents

import cgt
from cgt.compiler.rules import CompiledRules
from cgt.compiler.source import NotCompiled
from cgt.compiler.trust import Mismatch
from cgt.runtime import system
from cgt.solvers.iteration import checkpoints
from cgt.solvers.iteration.component import ChanceComponent
from cgt.solvers.iteration.interpreted import InterpretedSearch
from cgt.solvers.keyed import gaps
from cgt.solving.catalogue import GAMES
from cgt.solving.saved import matching
from cgt.tables.files import write_error
from cgt.tables.journal import Journal

GAME = Tangle(1, 130)
DICE = TABLES / "v3" / "dice.py"


@pytest.fixture
def eager(monkeypatch):
    """Make a checkpoint wherever one can be made."""
    monkeypatch.setattr(checkpoints, "LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "MOST_SHARE", math.inf)
    monkeypatch.setattr(system, "sync_file", lambda file: None)
    monkeypatch.setattr(matching, "sample_digest", lambda job: "")  # which is slow to repeat
    monkeypatch.setattr("cgt.solvers.keyed.require_storable", lambda job: None)
    shrink_the_work(monkeypatch)


def stopped_after(entries, game, folder, **options):
    """Solve until so many entries are in the journal. Return whether that has stopped it."""
    record, counter = Journal.record, itertools.count(1)

    def counted(*given, **named):
        record(*given, **named)
        if next(counter) == entries:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Journal, "record", counted)
        try:
            cgt.solve(game, table=folder, **options)
        except KeyboardInterrupt:
            return True
    return False


@pytest.mark.parametrize(("tolerance", "bits"), [(1e-3, 32), (1e-11, 64)])
def test_a_table_holds_every_chance(tolerance, bits, tmp_path, monkeypatch):
    monkeypatch.setattr(gaps, "LEAST_SPAN", 64)
    cgt.solve(GAME, table=tmp_path, tolerance=tolerance)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert (manifest["version"], manifest["layout"]["bits"], len(manifest["shards"])) == (
        3,
        bits,
        2,
    )
    solution, expected = cgt.solve(GAME, table=tmp_path, tolerance=tolerance), plain_chances(GAME)
    found = {each: solution.win_probability(each) for each in solution.positions()}
    assert found == pytest.approx(expected, abs=tolerance, rel=0)
    assert solution.size == sum(each > 2 for each in expected)
    with pytest.raises(cgt.TableError, match="wider --tolerance"):
        cgt.solve(GAME, table=tmp_path, tolerance=tolerance / 2)


def test_the_bytes_are_the_same_however_it_is_made(eager, tmp_path, monkeypatch):
    game, whole, pieces = Tangle(1, 64), tmp_path / "whole", tmp_path / "pieces"
    updated, evaluate = [], ChanceComponent.evaluate
    with monkeypatch.context() as patch:
        patch.setattr(
            ChanceComponent, "evaluate", lambda *given: updated.append(1) or evaluate(*given)
        )
        cgt.solve(game, table=whole, compile=False, tolerance=1e-3)
        once, runs = len(updated), 1
        while stopped_after(9, game, pieces, compile=False, tolerance=1e-3):
            runs += 1
    assert (runs > 5, len(updated)) == (True, 2 * once)  # so nothing was done again
    assert contents(pieces) == contents(whole)

    # Each run reads what one of the other sort has kept. A wider tolerance changes nothing.
    mixed = tmp_path / "mixed"
    assert stopped_after(20, game, mixed, compile=False, tolerance=1e-3)
    assert stopped_after(20, game, mixed, compile=True, threads=3, tolerance=0.1)
    cgt.solve(game, table=mixed, compile=False, tolerance=0.1)
    assert contents(mixed) == contents(whole)


class Flagged(cgt.ChanceGame):
    """Its rules tell True from 1, which a key cannot where it must also hold 2."""

    def start(self):
        return 0, 2, True

    def throws(self, position):
        return [(0, 0.4), (1, 0.3), (2, 0.3)] if position[1] else []

    def options(self, position, throw):
        place, heap, flag = position
        if throw == 2:
            yield (0, heap - 1, True) if flag is True else (0, 0, False)
        else:
            yield (place + 1) % 3, heap, True if throw else 2

    def result(self, position):
        return cgt.Outcome.WIN if position[2] else cgt.Outcome.LOSS


@pytest.mark.parametrize("compile", [False, True])
def test_the_rules_get_no_key_from_a_checkpoint(compile, eager, tmp_path):
    game, whole, resumed = Flagged(), tmp_path / "whole", tmp_path / "resumed"
    cgt.solve(game, table=whole, compile=False, tolerance=1e-3)
    assert stopped_after(5, game, resumed, compile=False, tolerance=1e-3)
    solution = cgt.solve(game, table=resumed, compile=compile, tolerance=1e-3)
    expected = plain_chances(game)
    found = {each: solution.win_probability(each) for each in expected}
    assert found == pytest.approx(expected, abs=1e-3)
    assert contents(resumed) == contents(whole)


def test_a_checkpoint_that_the_rules_no_longer_reach_is_refused(eager, tmp_path, monkeypatch):
    assert stopped_after(5, Flagged(), tmp_path, compile=False)
    monkeypatch.setattr(InterpretedSearch, "_expand", lambda *_: ([], 0))
    with pytest.raises(cgt.TableError, match="other rules"):
        cgt.solve(Flagged(), table=tmp_path, compile=False)


def test_a_tolerance_out_of_reach_gives_way_to_a_wider_one(eager, tmp_path):
    game = Tangle(1, 64)
    for tolerance in (1e-18, 1e-17):
        with pytest.raises(cgt.LimitError, match=f"cannot reach a tolerance of {tolerance}"):
            cgt.solve(game, table=tmp_path, compile=False, tolerance=tolerance)
        assert (tmp_path / "scratch" / "journal").exists()
    solution = cgt.solve(game, table=tmp_path, compile=False, tolerance=1e-4)
    assert solution.win_probability() == pytest.approx(plain_chances(game)[63], abs=1e-4)
    with pytest.raises(cgt.TableError, match=r"wider --tolerance 0\.0001"):
        cgt.solve(game, table=tmp_path)


@pytest.mark.parametrize("pattern", ["*.piece", "journal"])
def test_damaged_scratch_is_done_again(pattern, eager, tmp_path, caplog):
    assert stopped_after(9, Tangle(1, 30), tmp_path, compile=False)
    for path in (tmp_path / "scratch").glob(pattern):
        path.write_bytes(b"?" + path.read_bytes()[1:])
    solution = cgt.solve(Tangle(1, 30), table=tmp_path, compile=False)
    assert solution.win_probability() == pytest.approx(plain_chances(Tangle(1, 30))[29], abs=1e-6)
    assert "Starting again" in caplog.text
    assert not (tmp_path / "scratch").exists()


def test_work_by_rules_that_prove_wrong_is_dropped(eager, tmp_path, monkeypatch, caplog):
    def differ(*_):
        raise Mismatch("they differ.")

    game = Tangle(1, 64)
    monkeypatch.setattr(CompiledRules, "watch", differ)
    assert stopped_after(20, game, tmp_path, compile=True)
    monkeypatch.setattr(CompiledRules, "watch", lambda *_: None)
    caplog.clear()
    solution = cgt.solve(game, table=tmp_path, compile=True)
    assert (solution.compiled, "they differ" in caplog.text) == (False, True)
    assert solution.win_probability() == pytest.approx(plain_chances(game)[63], abs=1e-6)


@pytest.mark.parametrize(
    ("was_compiled", "failure", "method", "is_kept"),
    [
        (True, NotCompiled, "watch", True),
        (True, Mismatch, "watch", False),
        (True, Mismatch, "_test", False),
        (False, Mismatch, "_test", True),
    ],
)
def test_only_work_in_doubt_is_dropped(
    was_compiled, failure, method, is_kept, eager, tmp_path, monkeypatch
):
    def fail(*_):
        raise failure("they fail.")

    def interrupt(*_):
        raise KeyboardInterrupt

    game = Tangle(1, 130)
    assert stopped_after(6, game, tmp_path, compile=was_compiled)
    monkeypatch.setattr(CompiledRules, method, fail)
    monkeypatch.setattr(InterpretedSearch, "solve", interrupt)
    with pytest.raises(KeyboardInterrupt):
        cgt.solve(game, table=tmp_path, compile=True)
    assert ("0" in Journal(tmp_path / "scratch" / "journal").entries) == is_kept


def test_a_full_disk_loses_no_sweep(eager, tmp_path, monkeypatch):
    def full(*_, **__):
        raise write_error(tmp_path, OSError(errno.ENOSPC, "full"))

    with monkeypatch.context() as patch:
        patch.setattr(gaps, "write_shard", full)
        with pytest.raises(cgt.LimitError, match="disk is full"):
            cgt.solve(Tangle(1, 30), table=tmp_path, compile=False)
    monkeypatch.delattr(ChanceComponent, "evaluate")
    solution = cgt.solve(Tangle(1, 30), table=tmp_path, compile=False)
    assert solution.win_probability() == pytest.approx(plain_chances(Tangle(1, 30))[29], abs=1e-6)


KILLED = """
import os, signal, sys
import cgt
from cgt.solvers.iteration.checkpoints import SavedCheckpoints as Saved
from cgt.solving.catalogue import GAMES

def save_and_die(self, search, save=Saved.save):
    save(self, search)
    if self._entries:
        os.kill(os.getpid(), signal.SIGKILL)

Saved.save, Saved.is_due = save_and_die, lambda self: True
cgt.solve(GAMES.find(sys.argv[1])(goal=10), table=sys.argv[2], compile=False)
"""


@posix_only
def test_a_killed_solve_is_resumed(run, tmp_path):
    pig, killed, whole = EXAMPLES / "pig.py", tmp_path / "killed", tmp_path / "whole"
    status = subprocess.call([sys.executable, "-c", KILLED, pig, killed], cwd=ROOT)
    assert (status, (killed / "scratch" / "journal").exists()) == (-signal.SIGKILL, True)
    assert "partial" in run("table", "info", killed).out
    assert run("solve", pig, "--table", killed, "--no-compile").status == 0
    assert run("solve", pig, "--goal", 10, "--table", whole, "--no-compile").status == 0
    assert contents(killed) == contents(whole)


def test_the_commands_read_a_table_and_mend_it(run, tmp_path):
    words = EXAMPLES / "ur.py", "--table", tmp_path, "--tolerance", 1e-4, "--no-compile"
    answer = run("solve", *words, "--pieces", 1, "--json").json
    # As the rules of benchmarks/plugins/ur.py give, which have no board.
    assert (answer["win_probability"], answer["positions"]) == (pytest.approx(0.53005, 2e-4), 217)
    twin = run("solve", *words, "....../......../......:o waiting=1 other_waiting=1", "--json")
    assert twin.json["win_probability"] == answer["win_probability"]
    assert "217 (unfinished)" in run("table", "info", tmp_path).out
    assert "agrees with the rules" in run("table", "verify", tmp_path).out
    assert "chance of winning" in run("play", *words, "--seed", 1, typed="hint\n").out
    assert "--no-symmetry" in run("solve", *words, "--no-symmetry").err

    before, shard = contents(tmp_path), tmp_path / "shard-00000.npy"
    shard.write_bytes(shard.read_bytes()[:-1] + b"?")
    assert "is damaged" in run("solve", *words).err
    assert "Rebuilding" in run("solve", *words, "--all", "--tolerance", 0.1).err
    assert contents(tmp_path) == before


def test_a_table_with_roots(tmp_path):
    game = GAMES.find(str(DICE))()
    cgt.solve(game, roots=[(0, 4), (1, 1)], table=tmp_path)
    solution = cgt.solve(game, (0, 4), table=tmp_path)
    assert solution.win_probability() == pytest.approx(
        cgt.solve(game, (0, 4)).win_probability(), abs=2e-6
    )
    with pytest.raises(cgt.TableError, match="outside"):
        cgt.solve(game, (2, 2), table=tmp_path)


def test_a_cluster_is_refused(run):
    assert "runs on one machine" in run("solve", DICE, "--cluster", "local").err


def test_the_fixture_opens_and_is_laid_out_as_documented(tmp_path):
    game, folder = (
        GAMES.find(str(DICE))(),
        shutil.copytree(DICE.with_name("chances"), tmp_path / "t"),
    )
    solution, expected = cgt.solve(game, table=folder), plain_chances(game)
    found = {each: solution.win_probability(each) for each in expected}
    assert found == pytest.approx(expected, abs=1e-6)
    keys = sorted({game.normalize(each) for each in expected})
    stored = np.load(folder / "shard-00000.npy")[2:].view("<u4")[: len(keys)] / 2**31
    assert stored.tolist() == [found[each] for each in keys]
