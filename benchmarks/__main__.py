"""Run the benchmarks named, or all that take no more than a few minutes."""

import importlib
import sys

QUICK = ["waldo", "compiled", "chomp", "tables", "senet", "partizan", "grundy"]
LONG = [
    "waldo:full",
    "chomp:full",
    "octal",
    "octal:full",
    "senet:against_yardstick",
    "senet:players",
    "senet:residual",
]

names = sys.argv[1:] or QUICK
if unknown := set(names) - {*QUICK, *LONG}:
    sys.exit(f"No benchmark {', '.join(unknown)}. Choose from: {', '.join(QUICK + LONG)}")
for name in names:
    module, _, function = name.partition(":")
    print(f"\n{name}")
    getattr(importlib.import_module(f"benchmarks.{module}"), function or "main")()
