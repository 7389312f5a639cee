"""Grundy values of Cram."""

from benchmarks.measure import require, show, solve


def main() -> None:
    for rows, columns in [(5, 5), (4, 6)]:
        solved = solve(f"cram --rows {rows} --columns {columns} --grundy", repeat=2)
        require(solved.json["grundy"], 0, "Cram")  # github.com/beling/impartial-games
        show(f"Cram {rows}×{columns} solve", solved.json["seconds"], "s")
        show(f"Cram {rows}×{columns} whole command", solved.seconds, "s")
        show(f"Cram {rows}×{columns} peak memory", solved.peak / 1e6, "MB")
