"""Hold many random programs against CPython: `python -m benchmarks.programs --count N --seed S`."""

import argparse
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from compiler import trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--optimiser", choices=["none", "quick", "thorough"], default="quick")
    parser.add_argument("--verbose", action="store_true", help="show refusals and traps too")
    options = parser.parse_args()

    def report(kind: str, source: str, note: str) -> None:
        if options.verbose or kind in trials.FAILURES:
            print(f"# {kind}\n{source}=> {note}\n", flush=True)

    start = time.perf_counter()
    totals = trials.run(options.count, options.seed, report, options.optimiser)
    seconds = time.perf_counter() - start
    compared = sum(totals[kind] for kind in ("agreed", "raised", "trapped", "mismatches"))
    rows = {
        **{kind: totals[kind] for kind in ("programs", "compiled", "refused")},
        "calls compared": compared,
        "  gave Python's value": totals["agreed"],
        "  trapped, where Python raises": totals["raised"],
        "  trapped, where it does not": totals["trapped"],
        "calls too long for Python": totals["skipped"],
        **{kind: totals[kind] for kind in trials.FAILURES},
    }
    for title, number in rows.items():
        print(f"{title:32}{number:10,}")
    for title, spent in (
        ("ms a program", seconds),
        ("  translating", totals["seconds translating"]),
        ("  in LLVM", totals["seconds in LLVM"]),
    ):
        print(f"{title:32}{1000 * spent / totals['programs']:10.1f}")
    sys.exit(any(totals[kind] for kind in trials.FAILURES))


if __name__ == "__main__":
    main()
