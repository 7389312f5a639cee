"""The indices of a b-file go up by 1, as the OEIS requires."""

import pytest


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("kayles --heap 2,4,8", "--heap has 4 after 2"),
        ("kayles --heap 1..3,3", "3 after 3"),
        ("kayles --heap 3,2,1", "2 after 3"),
        ("node-kayles --graph path:1..2,4", "4 after 2"),
    ],
)
def test_a_b_file_needs_consecutive_indices(run, words, named):
    result = run("tabulate", *words.split(), "--format", "b-file")
    assert (result.status, result.out) == (2, "")
    assert named in result.err


def test_a_missing_term_leaves_no_gap_in_a_b_file(run, plugin):
    path = plugin("""
        @dataclass(frozen=True)
        class Picky(cgt.Game):
            heap: int = 1
            def __post_init__(self):
                if self.heap in (0, 3):
                    raise ValueError("not this heap")
            def start(self): return self.heap
            def options(self, heap): return range(heap)
    """)
    result = run("tabulate", path, "--heap", "0..4", "--ask", "grundy", "--format", "b-file")
    assert result.out.splitlines() == ["# 0 ?", "1 1", "2 2", "# 3 ?", "# 4 4"]
    assert result.status == 2
