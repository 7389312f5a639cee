"""Periods of octal games by the rare-value method, against a compiled plain mex."""

import time

import numpy as np
from numba import njit

from benchmarks.measure import CGT, Run, require, run, show
from cgt.games.octal import Octal
from cgt.solving.entry import new_job
from cgt.study.sequence import grundy_sequence

# Period and preperiod, from SolvedGames.md in github.com/tczajka/octal-games.
PUBLISHED = {
    "0.56": (144, 326_640),
    "0.16": (149_459, 105_351),
    "0.376": (4, 2_268_248),
    "0.354": (1180, 10_061_916),
}


@njit
def plain_mex(digits: np.ndarray, heaps: int) -> np.ndarray:
    """Every split of every heap, with unsigned indices, which Numba need not test for a sign."""
    values, seen = np.zeros(heaps, np.uint16), np.zeros(1 << 16, np.int32)
    for heap in range(1, heaps):
        for take, digit in enumerate(digits):
            rest = heap - take
            if (digit & 1 and rest == 0) or (digit & 2 and rest > 0):
                seen[values[rest]] = heap
            if digit & 4:
                for small in range(1, rest // 2 + 1):
                    seen[values[np.uint64(small)] ^ values[np.uint64(rest - small)]] = heap
        while seen[values[heap]] == heap:
            values[heap] += 1
    return values


def prove(code: str, repeat: int = 1) -> Run:
    proof = run(CGT, "sequence", "octal", "--code", code, "--up-to", 10**8, "--json", repeat=repeat)
    require((proof.json["period"], proof.json["preperiod"]), PUBLISHED[code], code)
    show(f"{code} proof", proof.json["seconds"], "s")
    show(f"{code} whole command", proof.seconds, "s")
    show(f"{code} peak memory", proof.peak / 1e6, "MB")
    return proof


def main() -> None:
    prove("0.56", repeat=2)  # the first run fills the compile cache
    prove("0.16")

    heaps = 2 * sum(PUBLISHED["0.56"]) + 2  # the fewest that prove the period
    job, digits = new_job(Octal("0.56"), None), np.array([0, 5, 6])
    grundy_sequence(job, 20_000)  # these two load the compiled code
    plain_mex(digits, 10)
    started = time.process_time()
    sequence = grundy_sequence(job, 10**8)
    proven = time.process_time()
    expected = plain_mex(digits, heaps)
    fast, plain = proven - started, time.process_time() - proven
    require(list(sequence.values(heaps - 1)) == expected.tolist(), True, "the values of 0.56")
    show("0.56 proof, CPU time", fast, "s")
    show(f"0.56 plain mex over {heaps:,} heaps, CPU time", plain, "s")
    show("0.56 plain mex / proof", plain / fast, "×", least=50)


def full() -> None:
    """Proofs that take 4.5 and 20 million heaps."""
    prove("0.376")
    prove("0.354")
