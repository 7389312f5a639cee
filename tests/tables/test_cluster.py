"""A real scheduler and real workers, all on 127.0.0.1."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from plain import command
from tabling import LARGE, shards, start, wait_for_shards

from cgt.tables import cluster

HEAPS = """
    from helpers import MOST
    class Heaps(cgt.Game):
        def start(self): return (1500, 1500)
        def space(self, root): return cgt.spaces.Box(root)
        def options(self, p):
            for heap in range(2):
                for taken in range(1, min(MOST, p[heap]) + 1):
                    yield cgt.replace(p, heap, p[heap] - taken)
"""


@contextmanager
def dask(*words):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    words = [sys.executable, "-m", "dask", *map(str, words), *loopback]
    with subprocess.Popen(words, cwd="/", **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def two_workers(tmp_path):
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        stack.enter_context(dask("scheduler", "--port", 0, "--scheduler-file", file))
        while not (file.exists() and file.read_text().endswith("}")):
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        words = ["worker", address, "--nthreads", 1, "--no-nanny"]
        workers = [stack.enter_context(dask(*words)) for _ in range(2)]
        with cluster.connect(address, 1) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


def contents(folder):
    return [path.read_bytes() for path in (*shards(folder), folder / "manifest.json")]


def test_a_cluster_gives_the_same_shards_though_a_worker_dies(two_workers, plugin, tmp_path, run):
    address, workers = two_workers
    plugin("MOST = 3", "rules/helpers.py")
    heaps = [plugin(HEAPS, "rules/heaps.py"), "--json", "--table"]
    answer = run("solve", *heaps, tmp_path / "far", "--cluster", address).json
    assert (answer["solver"], answer["compiled"]) == ("retrograde", True)
    run("solve", *heaps, tmp_path / "near")
    assert len(shards(tmp_path / "far")) == 3
    assert contents(tmp_path / "far") == contents(tmp_path / "near")

    with start(*LARGE, tmp_path / "shared", "--cluster", address) as process:
        wait_for_shards(tmp_path / "shared", 12, process)
        workers[0].kill()
        assert process.wait(100) == 0, process.stderr.read()
    run("solve", *LARGE, tmp_path / "local")
    assert contents(tmp_path / "shared") == contents(tmp_path / "local")


def test_a_folder_that_a_worker_cannot_see(two_workers, run, tmp_path, monkeypatch):
    # This path leads into the working directory of whichever process follows it.
    monkeypatch.chdir(tmp_path)
    result = run("solve", "waldo", "--table", "/proc/self/cwd/t", "--cluster", two_workers[0])
    assert (result.status, "cannot see" in result.err) == (2, True)


def test_an_unreachable_scheduler(run, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        result = run("solve", "waldo", "--table", tmp_path, "--cluster", address)
    assert (result.status, "Cannot reach" in result.err) == (2, True)


def test_a_local_cluster_listens_on_loopback_alone():
    hosts = set()
    with start("waldo", "--cluster", "local", "--json") as process:
        while process.poll() is None:
            try:
                family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(True)]
                sockets = [each for member in family for each in member.net_connections()]
            except psutil.Error:
                continue
            hosts |= {each.laddr.ip for each in sockets if each.status == "LISTEN"}
            time.sleep(0.05)
        assert json.loads(process.stdout.read())["counts"]["loss"] == 472_391
    assert hosts == {"127.0.0.1"}


def test_a_missing_extra_is_named(tmp_path):
    (tmp_path / "distributed.py").write_text("raise ImportError")
    result = command("solve", "waldo", "--cluster", "local", env={"PYTHONPATH": str(tmp_path)})
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert 'pip install ".[cluster]"' in result.stderr
