"""The cache of the tuned sweeps serves nothing stale or damaged, and is never needed."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core import event

import cgt
from cgt.solvers.tuned.jit import cache
from cgt.solvers.tuned.jit.kernel import kernel, lean_kernel

pytestmark = pytest.mark.slow

STEP = "from cgt.solvers.tuned.jit.kernel import inline\n@inline\ndef step(): return {}\n"
KERNEL = """
from cgt.solvers.tuned.jit.kernel import lean_kernel
from cgt.step import step
@lean_kernel
def advance(numbers): return numbers[0] + step()
"""
REPORT = """
import numpy
from numba.core import event
from cgt.advance import advance
with event.install_recorder("numba:compile") as compiled:
    print(advance(numpy.array([10])), "compiled" if compiled.buffer else "loaded")
"""


class Installation:
    """A copy of the package, with one kernel that leans on another file."""

    def __init__(self, folder):
        self.folder, self.package = folder, folder / "cgt"
        shutil.copytree(Path(cgt.__file__).parent, self.package)
        (self.package / "advance.py").write_text(KERNEL)
        self.upgrade(step=1)

    def upgrade(self, step):
        (self.package / "step.py").write_text(STEP.format(step))
        for path in self.package.rglob("*.py"):
            if path.stat().st_mtime > time.time() - 5:  # a process's start is known only roughly
                os.utime(path, (time.time() - 60,) * 2)

    def start(self, code=REPORT):
        environment = {"CGT_CACHE_DIR": str(self.folder / "cache"), "NUMBA_CACHE_DIR": ""}
        return subprocess.Popen(
            [sys.executable, "-B", "-c", code],
            cwd=self.folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, code=REPORT):
        return self.start(code).communicate()[0].strip()


@pytest.fixture
def installed(tmp_path):
    return Installation(tmp_path)


def test_processes_share_a_kernel_until_another_file_is_upgraded(installed):
    together = [installed.start(), installed.start()]
    assert [each.communicate()[0].split()[0] for each in together] == ["11", "11"]
    assert installed.run() == "11 loaded"
    installed.upgrade(step=2)
    assert installed.run() == "12 compiled"


def test_a_process_that_outlives_an_upgrade_stores_nothing(installed):
    upgrade = (
        f"import cgt.step, pathlib; pathlib.Path('cgt/step.py').write_text({STEP.format(2)!r})"
    )
    assert installed.run(upgrade + REPORT) == "11 compiled"
    assert not list(installed.folder.rglob("*.kernel"))


def doubled(number):
    return number + number


def is_loaded(number=21):
    """Call `doubled` as a new process would, and tell whether it came from the cache."""
    cache._version_folder.cache_clear()  # noqa: SLF001
    with event.install_recorder("numba:compile") as compiled:
        assert kernel(doubled)(number) == 2 * number
    return not compiled.buffer


@pytest.fixture
def root(tmp_path, monkeypatch):
    """An empty cache, for which this folder is the package."""
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setenv("CGT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(cache, "PACKAGE", Path(__file__).parent)
    monkeypatch.setattr(cache, "_started", time.time)
    yield tmp_path / "cache"
    cache._version_folder.cache_clear()  # noqa: SLF001
    assert not list((tmp_path / "temporary").iterdir())
    assert not list(Path(__file__).parent.rglob("*.nb?"))


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:-9], flip_a_bit])
def test_damage_is_compiled_over(root, damage):
    assert not is_loaded()
    (path,) = root.glob("*/*")
    path.write_bytes(damage(path.read_bytes()))
    assert [is_loaded(), is_loaded()] == [False, True]


def test_no_file_passes_for_another(root):
    assert [is_loaded(21), is_loaded(0.25)] == [False, False]
    first, second = root.glob("*/*")
    shutil.copy(first, second)
    assert sorted([is_loaded(21), is_loaded(0.25)]) == [False, True]


def no_space(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("full", ["cache", "temporary"])
def test_a_full_disk_leaves_nothing_behind(root, monkeypatch, full):
    def replace(source, target, replace=os.replace):
        (no_space if Path(target).is_relative_to(root.parent / full) else replace)(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        assert not is_loaded()
    assert not list(root.glob("*/*"))
    assert [is_loaded(), is_loaded()] == [False, True]


def test_a_read_only_cache_still_serves(root, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    assert not is_loaded()
    monkeypatch.setattr(os, "utime", refuse)
    monkeypatch.setattr(os, "replace", refuse)
    assert is_loaded()


def test_with_nowhere_to_write_each_run_compiles(root):
    root.touch()  # a file, which stops even the superuser
    assert [is_loaded(), is_loaded()] == [False, False]


def test_with_no_temporary_folder_each_run_compiles(root, monkeypatch):
    assert not is_loaded()
    monkeypatch.setattr(tempfile, "tempdir", str(root / "missing"))
    assert not is_loaded()


def test_numbas_folder_is_used_if_set_and_old_versions_go(root, monkeypatch):
    chosen = root.parent / "chosen"
    for age, name in enumerate([*(f"cgt_kernels_{n:032x}" for n in range(20)), "foreign"]):
        (chosen / name).mkdir(parents=True)
        os.utime(chosen / name, (time.time() - 60 - age,) * 2)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(chosen))
    assert not is_loaded()
    assert len(list(chosen.glob("cgt_kernels_*/*.kernel"))) == 1
    assert len(list(chosen.glob("cgt_kernels_*"))) == cache.KEPT_VERSIONS
    assert (chosen / "foreign").exists()


def test_numbas_settings_are_overruled_and_put_back(root, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "InTreeCacheLocator")
    assert [is_loaded(), is_loaded()] == [False, True]
    settings = numba.config.CACHE_DIR, numba.config.CACHE_LOCATOR_CLASSES
    assert settings == ("", "InTreeCacheLocator")


class Pair(NamedTuple):
    source: np.ndarray
    targets: tuple


def test_a_lean_kernel_sees_the_callers_arrays_from_any_thread(root):
    @lean_kernel
    def copy(pair, at):
        pair.targets[0][at] = pair.source[at]

    for source in np.arange(4), np.arange(8)[::2]:
        pair = Pair(source, (np.zeros(4, np.int64), np.zeros((0, 2), np.uint8)))
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(copy, [pair] * 4, range(4)))
        assert np.array_equal(pair.targets[0], source)
    assert len(copy.signatures) == 2
