"""Domineering against pycgt and cgt-py, which are installed in a temporary folder."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import require, run, show
from cgt.values import Value, parse

# For each library: its imports, the work that is timed, and its value as text.
PROGRAMS = {
    "cgt": (
        "import cgt, cgt.games; cgt.solve(cgt.games.Domineering(1, 1))",
        "cgt.solve(cgt.games.Domineering(rows, columns)).value()",
        "value",
    ),
    "pycgt": (
        "from pycgt import render; from pycgt.rulesets import domineering",
        "domineering.rectangle(rows, columns)",
        "render(value)",
    ),
    "cgt-py": (
        "import cgt_py",
        "cgt_py.Domineering('|'.join(['.' * columns] * rows)).canonical_form",
        """repr(value).split("'")[1]""",
    ),
}
TIMED = """
import time
{}
rows, columns = {rows}, {columns}
started = time.process_time()
value = {}
print(time.process_time() - started, {})
"""


def timed(python: object, library: str, rows: int, columns: int) -> tuple[float, Value]:
    """CPU seconds without imports, the least of a few new processes, and the value found."""
    program = TIMED.format(*PROGRAMS[library], rows=rows, columns=columns)
    repeat = 3 if rows * columns < 25 else 1
    answers = [run(python, "-c", program).out.split(maxsplit=1) for _ in range(repeat)]
    seconds = min(float(answer[0]) for answer in answers)
    show(f"Domineering {rows}×{columns} {library}", seconds, "s")
    return seconds, parse(answers[0][1])


def race(python: Path, peer: str, rows: int, columns: int) -> float:
    """Our time as a share of a peer's."""
    ours, value = timed(sys.executable, "cgt", rows, columns)
    theirs, expected = timed(python, peer, rows, columns)
    require(value, expected, f"Domineering {rows}×{columns}")
    return ours / theirs


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        python = Path(folder, "bin", "python")
        run(sys.executable, "-m", "venv", folder)
        run(python, "-m", "pip", "install", "pycgt==0.2.0", "cgt-py==0.11.0", "anywidget")
        for rows, columns in ((4, 5), (3, 7), (2, 12)):
            share = race(python, "pycgt", rows, columns)
            show(f"Domineering {rows}×{columns} pycgt / cgt", 1 / share, "×", least=10)
        show("Domineering 5×5 cgt-py / cgt", 1 / race(python, "cgt-py", 5, 5), "×", least=3)
