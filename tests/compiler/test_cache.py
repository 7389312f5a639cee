"""The cache of machine code serves nothing stale or damaged, and is never needed."""

import errno
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

import cgt
from cgt.compiler import cache, loader
from cgt.compiler.program import Program
from cgt.compiler.source import NotCompiled

STEP = "from cgt.compiler.kernel import inline\n@inline\ndef step(): return {}\n"
KERNEL = """
from cgt.compiler.kernel import kernel
from cgt.step import step
@kernel
def advance(n): return n + step()
"""
REPORT = "from cgt.advance import advance as f; print(f(10), len(f.stats.cache_hits))"


class Installation:
    """A copy of the package, with one kernel that leans on another file."""

    def __init__(self, folder):
        self.folder, self.package = folder, folder / "cgt"
        shutil.copytree(
            Path(cgt.__file__).parent, self.package, ignore=shutil.ignore_patterns("__pycache__")
        )
        (self.package / "advance.py").write_text(KERNEL)
        self.upgrade(step=1)

    def upgrade(self, step):
        (self.package / "step.py").write_text(STEP.format(step))

    def start(self, code=REPORT, **environment):
        defaults = {"CGT_CACHE_DIR": str(self.folder / "cache"), "NUMBA_CACHE_DIR": ""}
        return subprocess.Popen(
            [sys.executable, "-B", "-c", code],
            cwd=self.folder,
            env=os.environ | defaults | environment,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, code=REPORT, **environment):
        """The kernel's answer, and how many times it came from the cache."""
        return self.start(code, **environment).communicate()[0].strip()


@pytest.fixture
def installed(tmp_path):
    return Installation(tmp_path)


def test_an_upgrade_of_another_file_reaches_a_cached_kernel(installed):
    together = [installed.start(), installed.start()]
    assert [each.communicate()[0].split()[0] for each in together] == ["11", "11"]
    assert installed.run() == "11 1"
    installed.upgrade(step=2)
    assert installed.run() == "12 0"


def test_a_process_that_outlives_an_upgrade_stores_nothing(installed):
    upgrade = "import cgt.step, pathlib, time; time.sleep(0.05); "
    upgrade += f"pathlib.Path('cgt/step.py').write_text({STEP.format(2)!r}); "
    assert installed.run(upgrade + REPORT) == "11 0"
    assert not list(installed.folder.rglob("*.nbc"))


def test_with_nowhere_to_write_nothing_is_cached(installed):
    assert installed.run(CGT_CACHE_DIR=str(installed.package / "step.py" / "cache")) == "11 0"
    assert not list(installed.folder.rglob("*.nb?"))


def test_numbas_folder_is_used_if_set_and_old_versions_go(installed):
    chosen = installed.folder / "chosen"
    for age, name in enumerate([*(f"cgt_kernels_{n}" for n in range(20)), "foreign"]):
        (chosen / name).mkdir(parents=True)
        os.utime(chosen / name, (time.time() - 60 - age,) * 2)
    assert installed.run(NUMBA_CACHE_DIR=str(chosen)) == "11 0"
    assert len(list(chosen.glob("cgt_kernels_*/*.nbc"))) == 1
    assert len(list(chosen.glob("cgt_kernels_*"))) == cache.KEPT_VERSIONS
    assert (chosen / "foreign").exists()


def doubled(größe):
    return größe + größe


def program():
    result = Program(0)
    result.entry(doubled)
    return result


@pytest.fixture(params=["kernel", "rules"])
def afresh(request, tmp_path, monkeypatch):
    """Load `doubled` as a new process would, and tell whether it came from the cache."""
    monkeypatch.setenv("CGT_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(loader, "_module", vars(loader)["_module"].__wrapped__)

    def load():
        if request.param == "rules":
            (function,) = loader.load(program(), [(0,)])
        else:
            function = numba.njit(doubled)
            cache.keep(function, tmp_path / "kernels")
        assert function(21) == 42
        return bool(function.stats.cache_hits)

    return load


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def test_damage_is_compiled_over(afresh, tmp_path):
    assert not afresh()
    for damage in (lambda content: b"", lambda content: content[:-9], flip_a_bit):
        for path in tmp_path.glob("*/*"):
            path.write_bytes(damage(path.read_bytes()))
        assert not afresh()
        assert afresh()


def test_a_full_disk_leaves_nothing_behind(afresh, tmp_path, monkeypatch):
    def fill(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill)
        assert not afresh()
    assert not list(tmp_path.glob("*/*"))
    assert [afresh(), afresh()] == [False, True]


def test_generated_source_is_utf8():
    (function,) = loader.load(program(), [(0,)])
    assert "größe" in Path(function.py_func.__code__.co_filename).read_text("utf-8")


def test_rules_are_not_compiled_with_the_compiler_turned_off(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    with pytest.raises(NotCompiled, match="NUMBA_DISABLE_JIT"):
        loader.load(program(), [(0,)])
