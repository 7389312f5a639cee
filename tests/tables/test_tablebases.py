"""Tablebases in tables: made in any way, added to, damaged, and read."""

import errno
import gc
import json
import pickle
import shutil
import subprocess
import sys
import weakref
import zlib
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from every_arrangement import Oracle, trust_symmetries
from plain import TABLES, posix_only
from tabling import contents

import cgt
from cgt.errors import LimitError, OutOfDisk, RulesError, TableError
from cgt.runtime import system
from cgt.solvers.tablebase import component, saved, solution, solved
from cgt.solving.catalogue import GAMES
from cgt.solving.saved import matching
from cgt.tables.identity import fingerprint, sample_digest

FIXTURE = TABLES / "v3" / "chase"
ENDINGS = ("win", "loss", "draw", "draw")  # by the low two bits of a value
HUNT = """
GRID = cgt.Grid(2, 3)

@dataclass(frozen=True)
class Hunt(cgt.Game):
    men: int = cgt.start_parameter(2)
    symmetries = (*GRID.symmetries, cgt.SWAP)

    def start(self):
        return GRID.pieces(("x" * self.men).ljust(5, ".") + "o")

    def options(self, men):
        for cell in men.cells(men.mover):
            for to in GRID.neighbours[cell] - men.cells(men.mover):
                yield men.move(cell, to).next()
"""
KILLED = """
import os, signal, sys
from cgt import cli
from cgt.solvers.tablebase import saved

write_shard, written = saved.write_shard, []

def write_and_die(*arguments):
    written.append(write_shard(*arguments))
    if len(written) == 4:
        os.kill(os.getpid(), signal.SIGKILL)
    return written[-1]

saved.write_shard = write_and_die
cli.run(sys.argv[1:])
"""


DIGESTS = {}


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    """Play the sample games of a manifest once for each game, and not whenever a table opens."""

    def remembered_digest(job):
        key = fingerprint(type(job.game)), repr(job.game), repr(job.position), job.merges_twins
        if key not in DIGESTS:
            DIGESTS[key] = sample_digest(job)
        return DIGESTS[key]

    monkeypatch.setattr(matching, "sample_digest", remembered_digest)
    trust_symmetries(monkeypatch)


@pytest.fixture
def source(plugin):
    return plugin(HUNT)


@pytest.fixture
def hunt(source):
    return GAMES.find(str(source))


def make(game, folder, **wanted):
    return cgt.solve(game, tablebase=True, table=folder, **{"compile": False, **wanted})


def files_of_tiers(folder):
    """Each file with its inode and time, which show whether it has been written again."""
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.glob("tier-*")}


def stop_after(monkeypatch, shards):
    """Have Ctrl-C come once so many more shards are written."""
    write_shard, left = saved.write_shard, iter(range(shards))

    def write_or_stop(*arguments):
        if next(left, None) is None:
            monkeypatch.setattr(saved, "write_shard", write_shard)
            raise KeyboardInterrupt
        return write_shard(*arguments)

    monkeypatch.setattr(saved, "write_shard", write_or_stop)
    return pytest.raises(KeyboardInterrupt)


# The same bytes, however it is made


@pytest.fixture
def whole(hunt, tmp_path):
    make(hunt(3), tmp_path / "whole")
    return contents(tmp_path / "whole")


@pytest.mark.parametrize("way", [{"compile": True, "threads": 3}, {"cluster": "local"}], ids=str)
def test_compiled_or_on_a_cluster(hunt, whole, tmp_path, way):
    if "cluster" in way:
        pytest.importorskip("distributed")
    make(hunt(3), tmp_path / "t", **{"threads": 1, **way})
    assert contents(tmp_path / "t") == whole


def test_adding_material_leaves_the_old_files_alone(hunt, whole, tmp_path):
    folder, before = tmp_path / "t", {}
    for men in (1, 2, 3):
        Oracle(hunt(men)).check(make(hunt(men), folder))
        assert before.items() < files_of_tiers(folder).items()
        before = files_of_tiers(folder)
    Oracle(hunt(1)).check(make(hunt(1), folder))
    assert contents(folder) == whole


@pytest.mark.parametrize("shards", [0, 5])
def test_interrupted(hunt, whole, tmp_path, monkeypatch, shards):
    with stop_after(monkeypatch, shards):
        make(hunt(3), tmp_path / "t")
    before = files_of_tiers(tmp_path / "t")
    make(hunt(3), tmp_path / "t")
    assert before.items() < files_of_tiers(tmp_path / "t").items()
    assert contents(tmp_path / "t") == whole


def test_an_interrupted_addition_leaves_a_complete_table(hunt, whole, tmp_path, monkeypatch, run):
    make(hunt(1), tmp_path / "t")
    with stop_after(monkeypatch, 3):
        make(hunt(3), tmp_path / "t")
    assert run("table", "info", tmp_path / "t", "--json").json["complete"]
    assert run("table", "verify", tmp_path / "t").status == 0
    make(hunt(3), tmp_path / "t")
    assert contents(tmp_path / "t") == whole


@pytest.mark.parametrize("is_new", [True, False])
def test_a_fault_in_the_rules_withdraws_the_tiers_of_the_run(hunt, tmp_path, monkeypatch, is_new):
    folder, solve = tmp_path / "table", component.Component.solve
    folder.mkdir()
    if not is_new:
        make(hunt(1), folder)
    before, left = contents(folder), iter(range(2))

    def solve_or_refute(self):
        if next(left, None) is None:
            raise RulesError("a symmetry is false")
        return solve(self)

    monkeypatch.setattr(component.Component, "solve", solve_or_refute)
    with pytest.raises(RulesError, match="a symmetry is false"):
        make(hunt(3), folder)
    assert {"cgt.lock": b""} | contents(folder) == {"cgt.lock": b""} | before


def test_only_the_tiers_in_use_are_held(hunt, tmp_path, monkeypatch):
    solve, arrays = component.Component.solve, []

    def solve_and_watch(self):
        found = solve(self)
        arrays.extend(weakref.ref(entries.codes) for entries in found.values())
        return found

    monkeypatch.setattr(component.Component, "solve", solve_and_watch)
    gc.disable()  # it seldom runs in a long solve, which makes few objects
    try:
        tiers = make(hunt(3), tmp_path / "table").tiers
        assert [each() is None for each in arrays] == [True] * len(tiers)
    finally:
        gc.enable()


def test_less_material_completes_an_unfinished_table(hunt, tmp_path, monkeypatch, run):
    with stop_after(monkeypatch, 7):
        make(hunt(3), tmp_path / "t")
    assert not run("table", "info", tmp_path / "t", "--json").json["complete"]
    Oracle(hunt(1)).check(make(hunt(1), tmp_path / "t"))
    assert run("table", "info", tmp_path / "t", "--json").json["complete"]


@posix_only
def test_killed(source, hunt, whole, tmp_path):
    words = ["solve", source, "--men=3", "--tablebase", "--no-compile", "--table", tmp_path / "t"]
    killed = subprocess.run([sys.executable, "-c", KILLED, *words], timeout=120, check=False)
    assert (killed.returncode, len(before := files_of_tiers(tmp_path / "t"))) == (-9, 4)
    make(hunt(3), tmp_path / "t")
    assert before.items() < files_of_tiers(tmp_path / "t").items()
    assert contents(tmp_path / "t") == whole


@pytest.mark.parametrize("writes", [1, 6])
def test_a_disk_that_fills(hunt, whole, tmp_path, monkeypatch, writes):
    left = iter(range(writes))

    def sync_file(file):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(system, "sync_file", sync_file)
        with pytest.raises(OutOfDisk, match="the same command resumes"):
            make(hunt(3), tmp_path / "t")
    make(hunt(3), tmp_path / "t")
    assert contents(tmp_path / "t") == whole


@pytest.mark.parametrize("choice", [min, max])
def test_a_validate_that_returns_an_image(hunt, tmp_path, choice):
    class Turned(hunt):
        def validate(self, men):
            return choice(men, men.layout.mirror(men))

    assert make(Turned(), tmp_path / "t").tiers == make(hunt(), None).tiers
    assert make(Turned(), tmp_path / "t").tiers == make(hunt(), None).tiers


# Damage, and refusals


@pytest.mark.parametrize("harm", ["flip", "cut", "remove"])
def test_damage_is_found_and_mended(source, hunt, whole, tmp_path, run, harm):
    folder = tmp_path / "whole"
    for path in sorted(files_of_tiers(folder))[::2]:
        data = path.read_bytes()
        path.unlink()
        if harm != "remove":
            path.write_bytes(data[:-8] if harm == "cut" else data[:-1] + bytes([data[-1] ^ 1]))
    assert "to rebuild it" in run("table", "verify", folder).err
    with pytest.raises(TableError, match="to rebuild it"):
        list(map(cgt.solve(hunt(3), table=folder).outcome, Oracle(hunt(3)).values))
    assert run("solve", source, "--men=3", "--all", "--no-compile", "--table", folder).status == 0
    assert contents(folder) == whole


def test_a_mended_tier_keeps_its_name_though_its_text_varies(hunt, tmp_path):
    """As the text of a set of strings does, from one process to the next."""

    class Spaced(hunt):
        def format(self, men):
            return str(men) + padding

    folder, padding = tmp_path / "t", ""
    make(Spaced(), folder)
    names = files_of_tiers(folder).keys()
    needed = json.loads((folder / "manifest.json").read_text())["layout"]["tiers"][-1]["leads_to"]
    (folder / f"tier-{needed[0]}.npy").unlink()
    padding = " "
    make(Spaced(), folder)
    Oracle(Spaced()).check(make(Spaced(), folder))
    assert files_of_tiers(folder).keys() == names


def test_a_refused_addition_leaves_the_table_as_it_was(hunt, whole, tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "BEST_RATIO", 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
    with pytest.raises(LimitError, match="more of disk"):
        make(hunt(4), tmp_path / "whole")
    assert contents(tmp_path / "whole") == whole


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--men=4"], "no tier of that material. --tablebase adds it"),
        (["--tablebase", "--misere"], "for misere False, not True"),
        (["--tablebase", "--no-symmetry"], "made without --no-symmetry"),
    ],
)
def test_another_job_is_refused(source, whole, tmp_path, run, words, message):
    assert message in run("solve", source, *words, "--table", tmp_path / "whole").err
    assert contents(tmp_path / "whole") == whole


def test_an_ordinary_table_is_not_added_to(hunt, tmp_path):
    cgt.solve(hunt(), table=tmp_path / "t", compile=False)
    with pytest.raises(TableError, match="made without --tablebase"):
        make(hunt(), tmp_path / "t")


def test_a_lookup_always_gives_remoteness(source, tmp_path, run):
    words = "solve", source, "--table", tmp_path / "table", "--json", "--no-compile"
    solved, looked_up = run(*words, "--tablebase").json, run(*words).json
    assert looked_up["remoteness"] == solved["remoteness"]
    assert looked_up["best_moves"] == solved["best_moves"]


def test_an_edited_plugin(source, tmp_path, run):
    words = "solve", source, "--tablebase", "--no-compile", "--json", "--table", tmp_path / "t"
    assert run(*words).status == 0
    before, text = contents(tmp_path / "t"), source.read_text()
    source.write_text(text.replace("- men.cells(men.mover)", "& men.empty"))
    assert "Give a new folder" in run(*words, "--men=3", "--accept-edit").err
    source.write_text(text.replace("cell]", "cell + 0]"))
    assert "give --accept-edit" in run(*words, "--men=3").err
    assert contents(tmp_path / "t") == before
    grown = run(*words, "--men=3", "--accept-edit").json
    assert len(grown["tiers"]) == 8
    assert run(*words, "--men=3").json["tiers"] == grown["tiers"]


# Reading


def test_commands_look_positions_up(source, hunt, whole, tmp_path, run, monkeypatch):
    monkeypatch.delattr("cgt.solvers.tablebase.generator.TablebaseGenerator.plan")
    table, oracle = ("--table", tmp_path / "whole"), Oracle(hunt(2))
    typed = "\n".join(map(str, oracle.values))
    answers = run("solve", source, "--batch", "-", "--remoteness", "--json", *table, typed=typed)
    assert [(line["outcome"], line["remoteness"]) for line in answers.lines] == [
        (str(cgt.Outcome(won)), moves) for won, moves in oracle.values.values()
    ]
    assert run("play", source, *table, typed="b2-b1\nquit\n").status == 0
    info = run("table", "info", tmp_path / "whole", "--json").json
    assert (info["counted"], info["positions"]) == ("tablebase", len(Oracle(hunt(3)).classes()))
    assert "agrees with the rules" in run("table", "verify", tmp_path / "whole").out
    assert contents(tmp_path / "whole") == whole


@pytest.mark.parametrize("men", [1, 3])
def test_a_table_lists_what_it_counts_from_any_start(hunt, whole, tmp_path, men):
    oracle, opened = Oracle(hunt(3)), cgt.solve(hunt(men), table=tmp_path / "whole")
    assert sum(opened.counts.values()) == len(oracle.classes())
    assert Counter(map(oracle.twins.get, opened.positions())) == Counter(set(oracle.twins.values()))


def test_the_server_answers_from_a_table(source, whole, tmp_path, run, monkeypatch):
    pytest.importorskip("flask")

    def listen(app, port, announce):
        asked = {"game": source.name, "position": "xo./...", "settings": {"men": "3"}}
        print(app.test_client().post("/api/depths", json=asked).json["line"])

    monkeypatch.setattr("cgt.views.web.app.listen", listen)
    assert run("serve", source, "--table", tmp_path / "whole").out == "['a2-b2']\n"


def test_a_lookup_reads_one_block(hunt, tmp_path, monkeypatch):
    for module in (saved, solution, solved):
        monkeypatch.setattr(module, "BLOCK", 4)
    Oracle(hunt(3)).check(make(hunt(3), tmp_path / "t"))
    opened, blocks, decompress = make(hunt(3), tmp_path / "t"), [], zlib.decompress
    monkeypatch.setattr(zlib, "decompress", lambda data: blocks.append(data) or decompress(data))
    for position, (won, _) in Oracle(hunt(3)).values.items():
        blocks.clear()
        assert opened.stored_value(position).outcome == won
        assert len(blocks) <= 1


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_solution_can_be_pickled(hunt, tmp_path, is_saved):
    made = make(hunt(), tmp_path / "t" if is_saved else None, compile=True)
    Oracle(hunt()).check(pickle.loads(pickle.dumps(made)))


# The format


def test_the_fixture_opens_and_is_made_again(tmp_path):
    game = GAMES.find(str(FIXTURE.with_suffix(".py")))()
    shutil.copytree(FIXTURE, tmp_path / "old")
    opened = make(game, tmp_path / "old")
    Oracle(game).check(opened)
    assert contents(tmp_path / "old") == contents(FIXTURE)
    assert make(game, tmp_path / "new").tiers == opened.tiers


def test_the_fixture_can_be_read_without_cgt():
    layout = json.loads((FIXTURE / "manifest.json").read_text())["layout"]
    found = []
    for path in FIXTURE.glob("tier-*.npy"):
        words = np.load(path)
        count = int(words[0])
        values, counts = words[1 : 1 + count], words[1 + count : 1 + 2 * count]
        end, data = words[1 + 2 * count], words[2 + 2 * count :].tobytes()  # it has one block
        codes = np.frombuffer(zlib.decompress(data[:end]), np.uint8)
        assert np.bincount(codes, minlength=1 + count)[1:].tolist() == counts.tolist()
        packed = values[codes[codes > 0] - 1].tolist()
        endings = Counter(ENDINGS[value % 4] for value in packed)
        longest = max([value // 4 for value in packed if ENDINGS[value % 4] == "win"], default=0)
        found.append((len(codes), endings["win"], endings["loss"], endings["draw"], longest))
    assert sorted(found) == sorted(
        (tier["entries"], *map(tier["counts"].get, ("win", "loss", "draw")), tier["longest"])
        for tier in layout["tiers"]
    )
