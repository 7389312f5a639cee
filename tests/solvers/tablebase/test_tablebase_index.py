"""A tier's index numbers the classes of its arrangements, each once."""

import numpy as np
import pytest
from every_arrangement import arrangements, images

import cgt
from cgt.solvers.tablebase import index
from cgt.solvers.tablebase.tiers import Tiers
from cgt.solving.entry import new_job

SQUARE, STRIP = cgt.Grid(3, 3), cgt.Grid(2, 3)
CLIQUE = cgt.Layout(
    {f"p{n}": (n, n * n) for n in range(5)},
    [(f"p{one}", f"p{other}") for one in range(5) for other in range(one)],
)
NESTED = {"x": [4, 1, 3, 5, 7], "#": [4]}
OVERLAPPING = {"x": [0, 1, 3, 4], "o": [1, 2, 4, 5]}
CASES = {
    "no symmetry": (STRIP.pieces("xxo/#..", neutral="#"), ()),
    "empty": (SQUARE.pieces(), SQUARE.symmetries),
    "full": (SQUARE.pieces("xxx/xoo/ooo"), SQUARE.symmetries),
    "square": (SQUARE.pieces("xxo/.../..."), (*SQUARE.symmetries, cgt.SWAP)),
    "several symbols": (STRIP.pieces("KRk/r..", sides=("KR", "kr")), (STRIP.mirror, cgt.SWAP)),
    "nested": (SQUARE.pieces("ox./x#./...", neutral="#", only=NESTED), SQUARE.symmetries),
    "overlapping": (
        STRIP.pieces("xoo/x..", only=OVERLAPPING),
        (STRIP.flip, STRIP.mirror @ cgt.SWAP),
    ),
    "swap with a mirror": (STRIP.pieces("xxo/..."), (STRIP.mirror @ cgt.SWAP,)),
    "swap with a quarter turn": (
        SQUARE.pieces("xxo/.../..."),
        (SQUARE.transpose @ SQUARE.mirror @ cgt.SWAP,),
    ),
    "every permutation": (CLIQUE.pieces("xxo.."), (*CLIQUE.symmetries, cgt.SWAP)),
    "wide": (cgt.Grid(2, 70).pieces(only={"o": [0, 69]}).put(0, "o").put(9, "x"), ()),
}


@pytest.mark.parametrize("enough_classes", [1, 256])
@pytest.mark.parametrize("case", CASES)
def test_an_index_is_a_bijection_up_to_symmetry(monkeypatch, case, enough_classes):
    monkeypatch.setattr(index, "ENOUGH_CLASSES", enough_classes)
    first, group = CASES[case]

    class Still(cgt.Game):
        symmetries = group

        def start(self):
            return first

        def options(self, pieces):
            return ()

    tiers = Tiers(new_job(Still(), None, tablebase=True, compile=False))
    tier, _ = tiers.split(first)
    numbering = tiers.indexes.index(tier.counts)
    indexes, rows = numbering.unrank(np.arange(numbering.size))
    classes = [images(tiers.position(tier, row), group) for row in rows]

    assert len(set(classes)) == len(classes)
    assert set().union(*classes) >= set(arrangements(first))
    assert tiers.indexes.least_size(tier.counts) <= numbering.size
    for number, twins in zip(indexes, classes, strict=True):
        for twin in twins:
            words, swaps = tiers.shape.to_words(twin.masks), twin.turn != first.turn
            assert numbering.rank(words, np.zeros(1, np.int64), swaps).tolist() == [number]
