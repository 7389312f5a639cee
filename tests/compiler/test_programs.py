"""Random programs give what CPython gives. `python -m benchmarks.programs` tries many more."""

import pytest
from compiler import trials
from compiler.programs import Program


@pytest.mark.parametrize(
    ("count", "seed", "optimiser"), [(20, 0, "thorough"), (40, 1, "quick"), (80, 2, "none")]
)
def test_random_programs_give_what_python_does(count, seed, optimiser):
    failures = []

    def report(kind, source, note):
        if kind in trials.FAILURES:
            failures.append(f"# {kind}\n{source}=> {note}")

    totals = trials.run(count, seed, report, optimiser)
    assert not failures, "\n\n".join(failures)
    # Refusing and trapping are always allowed, so they must not be all that happens.
    assert totals["programs"] == count
    assert totals["compiled"] >= 0.9 * count
    assert totals["agreed"] >= 0.9 * (totals["agreed"] + totals["trapped"])
    assert totals["agreed"] >= 5 * count


@pytest.mark.parametrize(
    ("python", "compiled", "kind"),
    [
        (lambda a, b: [a], lambda a, b: [1], "agreed"),
        (lambda a, b: [a], lambda a, b: [True], "mismatches"),
        (lambda a, b: a // b, lambda a, b: 0, "mismatches"),
    ],
)
def test_a_difference_is_noticed(python, compiled, kind):
    assert trials.compare(python, compiled, 1, 0)[0] == kind


def test_a_crash_is_only_a_finding():
    worker = trials.Worker("quick")
    try:
        assert worker(Program("import os\nos._exit(3)", []))[0] == {"crashes": 1}
        assert worker(Program("def f(a, b):\n    return a + b", [(1, 2)]))[0]["agreed"] == 1
    finally:
        worker.close()
