"""Run the benchmarks named, or all that take no more than a few minutes."""

import subprocess
import sys

QUICK = [
    *("waldo", "compiled", "ordinary", "boards", "tablebases", "proof", "certificates"),
    *("chomp", "tables", "graphs", "senet", "chance", "grundy", "partizan", "research", "misere"),
    *("misere:values", "recipes", "bulk", "sums", "loopy", "export"),
]
LONG = [
    *("ordinary:commands", "ordinary:readme", "boards:listing", "boards:against_release"),
    *("waldo:full", "chomp:full", "octal", "octal:full", "proof:full"),
    *("graphs:dobutsu", "graphs:full", "misere:full", "tables:verify"),
    *("tablebases:six_men", "tablebases:five_chessmen", "tablebases:gobblers"),
    *("senet:against_yardstick", "senet:players", "senet:residual"),
    *("chance:against_release", "chance:full", "machine"),
]

names = sys.argv[1:] or QUICK
if unknown := set(names) - {*QUICK, *LONG}:
    sys.exit(f"No benchmark {', '.join(unknown)}. Choose from: {', '.join(QUICK + LONG)}")
for name in names:
    module, _, function = name.partition(":")
    print(f"\n{name}", flush=True)
    # A process each, because a child's peak memory starts from its parent's.
    script = f"from benchmarks.{module} import {function or 'main'} as run; run()"
    if status := subprocess.call([sys.executable, "-c", script]):
        sys.exit(status)
