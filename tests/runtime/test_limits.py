import os
import re
import signal
import subprocess

import pytest
from plain import COMMAND, TakeAway, command, linux_only, posix_only

import cgt
from cgt.games import Waldo
from cgt.runtime.units import parse_bytes

pytestmark = pytest.mark.slow

ENDLESS = """
    class Endless(cgt.Game):
        def start(self): return "a"
        def options(self, word): return (word[-40:] + letter for letter in "ab" * (len(word) < 41))
"""


@pytest.mark.parametrize(
    "words",
    [
        "chomp --rows 30 --width 30 --all",
        "waldo --rows 30 --width 30",
        "waldo --rows 1000 --width 1000",
        "waldo --rows 16 --width 16 --memory 10MB",
        "nim 999,999,999,999 --solver retrograde --memory 1GB",
    ],
)
def test_a_board_that_will_not_fit_is_refused_with_the_memory_it_needs(run, words):
    result = run("solve", *words.split())
    assert result.status == 3
    assert re.search(r"needs \S+ (.B|bytes) of memory", result.err)


@pytest.mark.parametrize(
    ("limit", "named"), [("--memory=20MB", "20 MB"), ("--time-limit=.2", "0.2 s")]
)
def test_a_search_of_unknown_size_stops_at_the_limit(plugin, limit, named):
    result = command("solve", plugin(ENDLESS), "--all", limit)
    assert (result.returncode, result.stdout) == (3, "")
    assert named in result.stderr


def test_a_search_that_was_stopped_leaves_no_false_answers():
    solution = cgt.solve(TakeAway(5), time_limit=0.2)
    with pytest.raises(cgt.LimitError):
        solution.outcome(10**30)
    assert solution.outcome(400) is cgt.Outcome.LOSS


@linux_only
@pytest.mark.parametrize("more", [[], ["--all"], ["--solver", "graph"]])
def test_the_limit_of_memory_holds_over_a_batch(plugin, more):
    fat = plugin("""
        import atexit, sys
        class Fat(cgt.Game):
            def start(self): return (0, 1500, "")
            def options(self, p):
                if p[1]: yield (p[0], p[1] - 1, "x" * 10_000 + str(p[1]))
            def format(self, p): return f"{p[0]},{p[1]}"
            def parse(self, text): return (*map(int, text.split(",")), "")
        peak = lambda: open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
        atexit.register(lambda: print(peak(), file=sys.stderr))
    """)

    options = "--memory", "20MB", "--no-compile", *more  # to leave the compiler's own size out

    def peak(lines):
        typed = "".join(f"{line},1500\n" for line in range(1, lines + 1))  # each takes 15 MB
        result = command("solve", fat, "--batch", "-", *options, "--json", input=typed)
        assert (result.returncode, result.stdout.count('"outcome": "loss"')) == (0, lines), (
            result.stderr
        )
        assert '"proof"' not in result.stdout  # what earlier lines keep does not change the method
        return 1000 * int(result.stderr.split()[-1])

    assert peak(20) - peak(1) < 13e6


def test_a_question_that_cannot_fit_loses_nothing():
    solution = cgt.solve(Waldo(), memory="50MB")
    with pytest.raises(cgt.LimitError, match="needs"):
        solution.outcome((30,) * 30)
    calls = []
    solution.job.limits.progress = lambda done, total: calls.append(done)
    assert (solution.outcome(), calls) == (cgt.Outcome.LOSS, [])


def test_progress_reaches_the_total():
    calls = []
    cgt.solve(Waldo(), progress=lambda done, total: calls.append((done, total)))
    assert calls[-1] == (2_704_156, 2_704_156)


@posix_only
def test_a_terminal_shows_the_time_left_and_ctrl_c_exits_with_130(plugin):
    slow = plugin("""
        import time
        class Slow(cgt.Game):
            def start(self): return 3000
            def space(self, root): return cgt.spaces.Box(root)
            def options(self, n): return time.sleep(0.02) or range(n)[-1:]
    """)
    screen, terminal = os.openpty()
    words = [*COMMAND, "solve", slow, "--solver", "retrograde", "--no-compile"]
    with subprocess.Popen(words, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    os.close(screen)


@pytest.mark.parametrize(
    ("text", "size"), [("4GB", 4 * 10**9), ("512 MiB", 2**29), ("1.5g", 15 * 10**8), (100, 100)]
)
def test_amounts_of_memory(text, size):
    assert parse_bytes(text) == size


def test_the_time_limit_ends_a_loop_inside_the_rules(plugin):
    stuck = plugin("""
        class Stuck(cgt.Game):
            def start(self): return 1
            def options(self, n):
                while True: pass
    """)
    assert command("solve", stuck, "--time-limit", 0.1).returncode == 3


def test_a_progress_callback_cancels_by_raising():
    with pytest.raises(ZeroDivisionError):
        cgt.solve(Waldo(3, 3), progress=lambda done, total: 1 // 0)
