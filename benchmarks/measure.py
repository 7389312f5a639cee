"""Time whole processes, and hold ratios against their targets."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

YARDSTICKS = Path(__file__).parent / "yardsticks"
CGT = Path(sys.executable).with_name("cgt")


class Run(NamedTuple):
    seconds: float
    peak: int  # bytes resident
    out: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)


def run(*words: object, repeat: int = 1, env: dict[str, str] | None = None) -> Run:
    """The fastest of some runs of a command."""
    return min(
        _once([str(word) for word in words], os.environ | (env or {})) for _ in range(repeat)
    )


def _once(words: list[str], env: dict[str, str]) -> Run:
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=errors, text=True, env=env)
        out = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(words)} failed:\n{errors.read()}")
    return Run(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), out)


def solve(words: str, *more: object, **options: Any) -> Run:
    return run(CGT, "solve", *words.split(), *more, "--json", **options)


def yardstick(name: str, *arguments: object, flags: tuple[str, ...] = (), repeat: int = 1) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, name)
        run("cc", "-O3", "-march=native", YARDSTICKS / f"{name}.c", "-o", program, *flags)
        return run(program, *arguments, repeat=repeat)


def show(what: str, value: float, unit: str, *, least: float = 0, most: float = 0) -> None:
    met = value >= least if least else value <= most
    target = f"at least {least:g}" if least else f"at most {most:g}"
    verdict = f"  ({target}: {'met' if met else 'MISSED'})" if least or most else ""
    print(f"  {what:<62} {value:9.3f} {unit}{verdict}", flush=True)


def require(found: object, expected: object, what: str) -> None:
    """A fast wrong answer is no result."""
    if found != expected:
        sys.exit(f"Wrong answer for {what}: {found}, not {expected}")
