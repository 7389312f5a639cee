"""Hold programs against CPython, in a process of their own so that a crash is only a finding."""

import gc
import json
import os
import select
import subprocess
import sys
import time
import traceback
import warnings
from collections import Counter
from contextlib import contextmanager

from compiler.harness import Compiled, Trapped, exactly, load

from cgt.compiler.source import NotCompiled

FAILURES = ("mismatches", "errors", "crashes", "hangs")
MOST_LINES, LONGEST = 5000, 500
PATIENCE = 600  # seconds for one program
MEMORY = 4 << 30


class TooLong(BaseException):
    """Python would take too long. No program catches this."""


@contextmanager
def limited():
    """Count lines, and not seconds, so that a seed always compares the same calls."""
    lines = 0

    def trace(frame, event, _):
        nonlocal lines
        lines += 1
        if lines > MOST_LINES:
            raise TooLong
        if not frame.f_code.co_filename.startswith("<program"):
            return None
        for value in frame.f_locals.values():
            if isinstance(value, str | tuple | list) and len(value) > LONGEST:
                raise TooLong
            if isinstance(value, int) and value.bit_length() > LONGEST:
                raise TooLong
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


def compare(function, compiled, a, b):
    """What to count this call as, and a note if it deserves one."""
    try:
        with limited():
            expected = function(a, b)
    except (TooLong, MemoryError):
        return "skipped", None
    except Exception as error:
        expected = error
    raises = isinstance(expected, Exception)
    try:
        found = compiled(a, b)
    except Trapped as trap:
        return ("raised", None) if raises else ("trapped", f"{trap}\nf({a}, {b})")
    if not raises and exactly(found) == exactly(expected):
        return "agreed", None
    return "mismatches", f"f({a}, {b}) gives {found!r}\nand in Python {expected!r}"


def judge(source, calls, optimiser):
    """The counts for one program, and the first note of each kind."""
    counts, notes = Counter(), {}
    function = load(source)["f"]
    try:
        start = time.process_time()
        compiled = Compiled(
            function,
            is_thorough=optimiser == "thorough",
            fast_codegen=optimiser == "none",
            mask_bits=(None, 64, 256)[len(source) % 3],
        )
        counts["seconds translating"] = compiled.seconds_translating
        counts["seconds in LLVM"] = time.process_time() - start - compiled.seconds_translating
        counts["compiled"] = 1
        for a, b in calls:
            kind, note = compare(function, compiled, a, b)
            counts[kind] += 1
            if note:
                notes.setdefault(kind, note)
    except NotCompiled as refusal:
        counts["refused"], notes["refused"] = 1, str(refusal)
    except Exception:
        counts["errors"], notes["errors"] = 1, traceback.format_exc(limit=-4)
    return counts, notes


def serve():
    warnings.simplefilter("ignore", SyntaxWarning)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    gc.set_threshold(100_000)  # translation makes many objects, and little garbage
    for line in sys.stdin:
        print(json.dumps(judge(*json.loads(line), optimiser=sys.argv[1])), flush=True)


class Worker:
    """Judges programs in another process, and starts a new one when that dies."""

    LIFETIME = 1000  # programs, since LLVM does not give back all of its memory

    def __init__(self, optimiser):
        self.command = [sys.executable, "-m", "compiler.trials", optimiser]
        self.process, self.judged = None, 0

    def __call__(self, program):
        if self.judged % self.LIFETIME == 0:
            self.close()
        self.judged += 1
        self.process = self.process or subprocess.Popen(
            self.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            text=True,
        )
        print(json.dumps(program), file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
            self.close()
            return {"hangs": 1}, {"hangs": f"no answer in {PATIENCE} s to {program.calls}"}
        if line := self.process.stdout.readline():
            return json.loads(line)
        status = self.process.wait()
        self.close()
        return {"crashes": 1}, {"crashes": f"exit status {status} in one of {program.calls}"}

    def close(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None


def run(count, start, report, optimiser="quick"):
    """The totals for `count` programs. Calls `report(kind, source, note)` with each note."""
    # Imported here so that a worker, which needs neither, starts sooner.
    from compiler.programs import programs
    from hypothesis import HealthCheck, Phase, given, seed, settings

    totals, worker = Counter(), Worker(optimiser)

    @seed(start)
    @settings(
        max_examples=count,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=[*HealthCheck],
    )
    @given(programs)
    def trial(program):
        counts, notes = worker(program)
        totals.update(counts, programs=1)
        for kind, note in notes.items():
            report(kind, program.source, note)

    try:
        trial()
    finally:
        worker.close()
    return totals


if __name__ == "__main__":
    serve()
