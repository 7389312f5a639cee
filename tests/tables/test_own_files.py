"""cgt removes and replaces only files that it wrote."""

import os
import shutil

import numpy as np
import pytest
from bucketing import force_buckets
from plain import posix_only

import cgt
from cgt.games import ConnectFour, Nim, Senet
from cgt.runtime.limits import Limits
from cgt.solvers.tuned.jit import cache
from cgt.solvers.tuned.senet.layout import Layout
from cgt.solvers.tuned.senet.stores import OnDisk
from cgt.tables.files import UNFINISHED, unique_name
from cgt.tables.journal import Journal
from cgt.tables.table import Scratch, Table

GAME = ConnectFour(3, 2)
LIKE_OURS = [
    "scratch/notes.txt",
    "scratch/puzzle.piece",
    "scratch/0123456789abcdef.piece",
    "scratch/0123456789abcdef0123.piece",
    "scratch/more/journal",
    "draft.cgt-part",
    "shard-00000.npy.01234567.cgt-part",
    "checkpoint-mine.bin",
    "checkpoint-99999-000.bin",
]


def plant(folder, names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text("mine")


def files_in(folder):
    """All but the table's own."""
    paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".npy"]
    names = {path.relative_to(folder).as_posix() for path in paths}
    return names - {"manifest.json", "cgt.lock"}


@pytest.fixture
def unfinished(tmp_path, monkeypatch):
    force_buckets(monkeypatch, room=1500)
    record = Journal.record

    def until_sorting(journal, name, *rest):
        if "sorting" in name:
            raise KeyboardInterrupt
        record(journal, name, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "record", until_sorting)
        with pytest.raises(KeyboardInterrupt):
            cgt.solve(GAME, table=tmp_path / "t", compile=False)
    return tmp_path / "t"


def test_a_lookup_removes_nothing(tmp_path):
    cgt.solve(GAME, table=tmp_path)
    plant(tmp_path, names := [*LIKE_OURS, "scratch/journal"])
    cgt.solve(GAME, table=tmp_path, all=True)
    assert files_in(tmp_path) == set(names)


def test_a_solve_removes_its_own_work_alone(unfinished):
    plant(unfinished, LIKE_OURS)
    cgt.solve(GAME, table=unfinished, compile=False)
    assert files_in(unfinished) == set(LIKE_OURS)


def test_work_that_outlasts_its_solve_is_removed_by_a_lookup(unfinished, tmp_path):
    cgt.solve(GAME, table=tmp_path / "whole", compile=False)
    shutil.copytree(unfinished / "scratch", tmp_path / "whole" / "scratch")
    cgt.solve(GAME, table=tmp_path / "whole")
    assert not (tmp_path / "whole" / "scratch").exists()


def test_the_pieces_of_an_older_release_are_known_by_its_journal(tmp_path):
    plant(tmp_path, ["00112233aabbccdd.piece", "0123456789abcdef.piece"])
    journal = Journal(tmp_path / "journal")
    journal.record("opening", [1])
    journal.record("1 listing.0", {"keys": [["00112233aabbccdd.piece", 1]]})
    Scratch(tmp_path).clear()
    assert os.listdir(tmp_path) == ["0123456789abcdef.piece"]


def test_a_journal_of_the_users_is_not_written_over(unfinished):
    shutil.rmtree(unfinished / "scratch")
    plant(unfinished, ["scratch/journal"])
    with pytest.raises(cgt.TableError, match="journal, and that file is not its own"):
        cgt.solve(GAME, table=unfinished, compile=False)
    assert (unfinished / "scratch" / "journal").read_text() == "mine"


@posix_only
def test_scratch_may_be_a_link_to_another_disk(unfinished, tmp_path):
    (unfinished / "scratch").rename(disk := tmp_path / "disk")
    (unfinished / "scratch").symlink_to(disk)
    plant(disk, ["thesis.tex"])
    cgt.solve(GAME, table=unfinished, compile=False)
    assert (os.listdir(disk), (unfinished / "scratch").is_symlink()) == (["thesis.tex"], True)


def test_a_file_of_roots_is_not_written_over(tmp_path):
    plant(tmp_path, ["cgt-roots.jsonl", "draft.cgt-part"])
    with pytest.raises(cgt.TableError, match=r"cgt-roots\.jsonl is in the way"):
        cgt.solve(Nim(), roots=[(1, 2), (3, 0)], table=tmp_path)
    cgt.solve(Nim((1, 2)), table=tmp_path)
    assert (tmp_path / "cgt-roots.jsonl").read_text() == "mine"
    assert files_in(tmp_path) == {"cgt-roots.jsonl", "draft.cgt-part"}


def test_only_senets_own_checkpoints_are_removed(tmp_path, monkeypatch):
    def write_zeros(job, *_):
        plant(tmp_path, [*LIKE_OURS, "checkpoint-00000-000.bin"])
        store = OnDisk(Layout(1), job.limits, job.table)
        store.begin()
        for pair in store.unsolved:
            store.write(pair, np.zeros((len(pair), pair[0].size), np.int32))
        raise KeyboardInterrupt

    monkeypatch.setattr("cgt.solving.runner.solve", write_zeros)
    with pytest.raises(KeyboardInterrupt):
        cgt.solve(Senet(1), table=tmp_path, solver="blocks")
    assert files_in(tmp_path) == set(LIKE_OURS)


def test_the_cache_is_pruned_of_kernels_alone(tmp_path, monkeypatch):
    old, kernel = f"cgt_kernels_{0:032x}", f"{0:032x}.kernel"
    mine = {f"{old}/notes.txt", f"cgt_kernels_backup/{kernel}"}
    plant(tmp_path, [*mine, f"{old}/{kernel}"])
    for folder in tmp_path.iterdir():
        os.utime(folder, (0, 0))
    monkeypatch.setattr(cache, "KEPT_VERSIONS", 1)
    (tmp_path / f"cgt_kernels_{1:032x}").mkdir()
    cache.prune(tmp_path)
    assert files_in(tmp_path) == mine


def test_what_a_dead_worker_left_half_written_is_removed_at_the_end(tmp_path):
    left = tmp_path / unique_name(UNFINISHED)
    with Table(tmp_path).writing(Limits()):
        left.write_bytes(b"half a shard")
    assert not left.exists()
