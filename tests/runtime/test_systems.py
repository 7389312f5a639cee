"""What other systems and broken installations do, by simulation."""

import errno
import json
import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from plain import COMMAND, command, linux_only, posix_only

import cgt
from cgt.games import ConnectFour, Nim
from cgt.runtime import machine, system
from cgt.solvers.packed import pages


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)
    monkeypatch.setattr(system, "LINUX", False)
    for name in ("sched_getaffinity", "sysconf", "posix_fallocate"):
        monkeypatch.delattr(os, name, raising=False)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture
def container(tmp_path, monkeypatch):
    def container(membership, folder, files):
        (tmp_path / "self").write_text(membership)
        (tmp_path / folder).mkdir()
        for name, text in files.items():
            (tmp_path / folder / name).write_text(f"{text}\n")
        monkeypatch.setattr(system, "CGROUPS", tmp_path)
        monkeypatch.setattr(system, "MEMBERSHIP", tmp_path / "self")

    return container


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "usage", "cache"),
    [
        ("0::/job", "job", "memory.max", "memory.current", "inactive_file"),
        ("0::/job/step", "job", "memory.high", "memory.current", "active_file"),
        (
            "4:memory:/elsewhere",
            "memory",
            "memory.limit_in_bytes",
            "memory.usage_in_bytes",
            "total_inactive_file",
        ),
    ],
)
def test_a_containers_memory_counts(container, membership, folder, limit, usage, cache):
    container(membership, folder, {limit: 1000, usage: 700, "memory.stat": f"anon 5\n{cache} 50"})
    assert machine.free_memory() == 350


@pytest.mark.parametrize(
    ("membership", "folder", "files", "cores"),
    [
        ("0::/job", "job", {"cpu.max": "250000 100000"}, 3),
        ("0::/job", "job", {"cpu.max": "max 100000"}, 64),
        ("3:cpu,cpuacct:/", "cpu,cpuacct", {"cpu.cfs_quota_us": 400, "cpu.cfs_period_us": 100}, 4),
        ("3:cpu,cpuacct:/", "cpu,cpuacct", {"cpu.cfs_quota_us": -1, "cpu.cfs_period_us": 100}, 64),
    ],
)
def test_a_containers_cores_count(container, monkeypatch, membership, folder, files, cores):
    container(membership, folder, files)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    assert machine.cores() == cores


@pytest.mark.parametrize("name", ["desktop.ini", "Desktop.ini", "._.DS_Store", "Thumbs.db"])
def test_a_folder_with_litter_counts_as_empty(name, tmp_path):
    (tmp_path / name).touch()
    assert cgt.solve(Nim((1, 2)), table=tmp_path).size == 6


@linux_only
def test_a_damaged_shard_is_not_mapped_when_it_is_replaced(run, tmp_path, windows, monkeypatch):
    replace = Path.replace

    def as_on_windows(path, target):
        if str(target) in {each.path for each in psutil.Process().memory_maps()}:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    run("solve", "waldo", "--table", tmp_path)
    shard = tmp_path / "shard-00000.npy"
    intact = shard.read_bytes()
    shard.write_bytes(intact[:-1] + b"?")
    assert run("solve", "waldo", "--all", "--table", tmp_path).status == 0
    assert shard.read_bytes() == intact


@pytest.mark.parametrize(("refusals", "status"), [(3, 0), (100, 2)])
def test_a_rename_waits_for_a_reader(run, tmp_path, windows, monkeypatch, refusals, status):
    replace, left = Path.replace, [refusals]

    def while_read(path, target):
        left[0] -= 1
        if left[0] >= 0:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", while_read)
    monkeypatch.setattr(system, "PAUSES", [0] * 5)
    assert run("solve", "nim", "--table", tmp_path).status == status


def test_a_table_that_cannot_be_given_back_counts_twice(windows, monkeypatch):
    sizes, allocate = [], system.zeroed_pages
    watched = vars(system) | {"zeroed_pages": lambda n: sizes.append(n) or allocate(n)}
    monkeypatch.setattr(pages, "system", SimpleNamespace(**watched))  # the arena has pages too
    monkeypatch.setattr("cgt.solvers.listing.MOST_COMPILED_IN_MEMORY", 10**9)
    with pytest.raises(cgt.LimitError, match="memory"):
        cgt.solve(ConnectFour(5, 4), all=True, symmetry=False, compile=True, memory="20MB")
    assert len(sizes) > 2
    assert max(map(sum, pairwise(sizes))) <= 20e6


SUITS = """
    class Suits(cgt.Game):
        def start(self): return "♠"
        def options(self, p): return {"♠": ["♥", "♦"]}.get(p, [])
        def format(self, p): return p
        def parse(self, text): return text
"""


def test_output_is_utf_8_with_line_feeds_whatever_the_locale(plugin):
    as_windows = "import sys; sys.stdout.reconfigure(encoding='cp1252', newline='\\r\\n')"
    start = [sys.executable, "-c", f"{as_windows}; from cgt.cli import main; main()"]
    listed = subprocess.run([*start, "positions", plugin(SUITS)], capture_output=True, check=True)
    assert sorted(listed.stdout.decode().split("\n")) == ["", "♠", "♥", "♦"]


@posix_only
def test_a_closed_pipe_is_no_error_on_windows(closed_pipe):
    code = """if True:
        import errno, io
        class AsOnWindows(io.FileIO):
            def write(self, data):
                try: return super().write(data)
                except BrokenPipeError: raise OSError(errno.EINVAL, "Invalid argument") from None
        io.FileIO = AsOnWindows
        from cgt import cli
        from cgt.runtime import system
        system.WINDOWS = True
        cli.main()
    """
    words = [sys.executable, "-c", code, "positions", "nim"]
    result = subprocess.run(words, stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (0, b"")


@posix_only
def test_a_fault_keeps_its_status_when_no_one_reads_of_it(plugin, closed_pipe):
    path = plugin("""
        class Bad(cgt.Game):
            def start(self): return 1
            def options(self, n): raise ValueError
    """)
    assert subprocess.run([*COMMAND, "check", path], stdout=closed_pipe).returncode == 1


@posix_only
def test_a_table_can_be_made_where_files_cannot_be_locked(tmp_path):
    code = """if True:
        import errno, fcntl
        from cgt import cli
        def lacking(*_): raise OSError(errno.ENOSYS, "Function not implemented")
        fcntl.flock = lacking
        cli.main()
    """
    subprocess.run([sys.executable, "-c", code, "solve", "nim", "--table", tmp_path], check=True)


@posix_only
@pytest.mark.filterwarnings("ignore:flock not supported")
def test_a_lock_that_a_killed_writer_has_left_is_named(run, tmp_path, monkeypatch):
    def lacking(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", lacking)
    (lock := tmp_path / "cgt.lock").write_text("1\nanother-machine\n")
    words = ["solve", "nim", "--table", tmp_path, "--time-limit", 5]
    notes = []
    monkeypatch.setattr("cgt.tables.table.note", lambda text: notes.append(text) or lock.unlink())
    assert run(*words).status == 0
    assert f"if none is writing there, on any machine, delete {lock}." in notes[0]


@posix_only
@pytest.mark.parametrize(
    ("refusal", "status", "calls"),
    [(None, 0, {"full"}), (errno.ENOTSUP, 0, {"full", "fsync"}), (errno.EIO, 2, {"full"})],
)
def test_macos_is_asked_to_empty_the_drives_cache(
    run, tmp_path, monkeypatch, refusal, status, calls
):
    import fcntl

    made, control = set(), fcntl.fcntl

    def as_on_macos(descriptor, request, *rest):
        if request != fcntl.F_FULLFSYNC:
            return control(descriptor, request, *rest)
        made.add("full")
        if refusal:
            raise OSError(refusal, os.strerror(refusal))
        return 0

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", as_on_macos)
    monkeypatch.setattr(os, "fsync", lambda _: made.add("fsync"))
    assert (run("solve", "nim", "--table", tmp_path).status, made) == (status, calls)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are not yet deferred")
def test_a_field_may_name_its_own_class(plugin, run):
    path = plugin("""
        @dataclass(frozen=True)
        class A(cgt.Game):
            twin: A | None = None
            n: int = 3
            def start(self): return self.n
            def options(self, n): return range(n)
    """)
    assert run("solve", path, "--n", 5, "--all", "--json").json["positions"] == 6


@pytest.mark.parametrize(
    ("library", "words", "key", "value"),
    [
        ("numba", "solve waldo --rows 13 --width 14 --compile", "outcome", "win"),
        ("numba", "solve chomp --rows 5 --width 9 --compile", "outcome", "win"),
        ("numba", "solve senet 28/29 --compile", "solver", "value-iteration"),
        ("numba", "sequence kayles --compile", "period", 12),
        ("llvmlite", "solve waldo --rows 13 --width 14 --compile", "outcome", "win"),
        ("llvmlite", "solve tic-tac-toe --all --compile --table TABLE", "outcome", "draw"),
        ("llvmlite", "solve tic-tac-toe --winner --compile", "outcome", "draw"),
        ("llvmlite", "solve nim 9,9,9 --solver retrograde --compile", "outcome", "win"),
    ],
)
def test_a_solve_goes_on_without_a_compiler(tmp_path, library, words, key, value):
    (tmp_path / f"{library}.py").write_text("raise OSError('it will not load')")
    words = words.replace("TABLE", str(tmp_path / "table")).split()
    path = os.pathsep.join([str(tmp_path), *sys.path])
    result = command(*words, "--json", env={"PYTHONPATH": path})
    assert "cannot be imported (it will not load)" in result.stderr
    assert json.loads(result.stdout)[key] == value


@pytest.mark.skipif(not system.LINUX, reason="other systems have other folders")
def test_the_cache_folder_is_the_chosen_one_or_else_the_systems(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("CGT_CACHE_DIR", str(tmp_path / "chosen"))
    assert machine.cache_folder() == tmp_path / "chosen"
    monkeypatch.delenv("CGT_CACHE_DIR")
    assert machine.cache_folder() == tmp_path / "cgt"
