"""Layouts, pieces and symmetries as JSON, and digests of what a table's keys owe to them.

Saved tables hold all of these, so they must never be written in another way. docs/tables.md
specifies the JSON.
"""

import hashlib
import json
from typing import Any, TypeAlias

from cgt.model.job import Job
from cgt.protocol import P
from cgt.protocol.boards import Grid, HexGrid, Layout, Pieces, Symmetry
from cgt.protocol.boards.equipment import Equipment, equipment
from cgt.protocol.game import symmetries_of
from cgt.protocol.literals import equipment_in

Entry: TypeAlias = dict[str, Any]
BoardValue: TypeAlias = Layout | Pieces | Symmetry

BOARD_TYPES = (Layout, Grid, HexGrid, Pieces, Symmetry)
DIGITS = 32  # of a digest that are kept


def described_value(value: BoardValue) -> Entry:
    """Return a layout, some pieces or a symmetry as a JSON object, whose `type` says which."""
    if isinstance(value, Symmetry):
        return {"type": "Symmetry", "images": list(value.images), "swaps": value.swaps}
    if isinstance(value, Pieces):
        state = {"cells": "".join(value), "turn": value.turn}
        return {"type": "Pieces", **described_equipment(value.equipment), **state}
    if isinstance(value, Grid):
        return {"type": type(value).__name__, "rows": value.rows, "columns": value.columns}
    return {
        "type": "Layout",
        "points": [[name, x, y] for name, (x, y) in value.points.items()],
        "lines": [[value.names[cell] for cell in path] for path in value.paths],
    }


def read_value(entry: Entry) -> BoardValue:
    """Rebuild what `described_value` has written."""
    if entry["type"] == "Symmetry":
        return Symmetry(entry["images"], entry["swaps"])
    if entry["type"] == "Pieces":
        held = read_equipment(entry)
        pieces = held.layout.pieces(entry["cells"], held.sides, held.only, held.neutral)
        return pieces.next() if entry["turn"] else pieces
    return _read_layout(entry)


def _read_layout(entry: Entry) -> Layout:
    match entry["type"]:
        case "Grid":
            return Grid(entry["rows"], entry["columns"])
        case "HexGrid":
            return HexGrid(entry["rows"], entry["columns"])
        case "Layout":
            return Layout({name: (x, y) for name, x, y in entry["points"]}, entry["lines"])
    raise ValueError(f"{entry['type']!r} is no type of layout")


def described_equipment(held: Equipment) -> Entry:
    """Return the arguments of `Layout.pieces`, and the layout, as the keys of a JSON object."""
    return {
        "layout": described_value(held.layout),
        "sides": list(held.sides),
        "neutral": held.neutral,
        "only": {symbol: list(cells) for symbol, cells in held.only.items()},
    }


def read_equipment(entry: Entry) -> Equipment:
    """Rebuild what `described_equipment` has written."""
    layout = _read_layout(entry["layout"])
    return equipment(layout, entry["sides"], entry["neutral"], dict(entry["only"]))


def board_digest(held: Equipment) -> str:
    """Digest a board's lines and symbols. The names and places of its points are left out."""
    lines = sorted({min(path, path[::-1]) for path in held.layout.paths})
    return _digest([held.size, lines, held.sides, held.neutral, held.allowed])


def board_facts(job: Job[P]) -> Entry:
    """Return a manifest's `facts.boards` and `facts.symmetries`, where the job has those."""
    facts: Entry = {}
    if boards := sorted(map(board_digest, set(equipment_in(job.position)))):
        facts["boards"] = boards
    if job.merges_twins and (declared := symmetries_of(job.game)):
        # The whole group, so that it does not matter which of its members the game lists.
        elements = sorted((each.images, each.swaps) for each in declared.group.elements)
        facts["symmetries"] = _digest(elements)
    return facts


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:DIGITS]
