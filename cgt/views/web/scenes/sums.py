"""The scenes of a sum and of a negative, which are made from the scenes of their games."""

from collections.abc import Sequence
from typing import Any

from cgt.games.negatives import EXCHANGED
from cgt.games.sums import Terms
from cgt.model.theories import Facts
from cgt.play.referee import Referee, Turn
from cgt.protocol import P
from cgt.views.web.scenes.scene import Scene, Style


class NegativeScene(Scene[P]):
    """Shows a turn as the other player's, in the original game."""

    def __init__(self, referee: Referee[P], original: Scene[P]) -> None:
        super().__init__(referee, Style())
        self._original = original

    def picture(self, turn: Turn[P], options: list[P]) -> Facts | None:
        exchanged = self._original.referee.begin(turn.position, 1 - turn.player)
        if (picture := self._original.picture(exchanged, options)) is None:
            return None
        colours = picture["colours"]
        caption = f"{picture['caption']}\n{EXCHANGED}".lstrip()
        return picture | {"caption": caption, "colours": colours and colours[::-1]}


class SumScene(Scene[Terms]):
    """Shows each game as its own scene does. In the whole picture, their rows follow each other."""

    def __init__(self, referee: Referee[Terms], scenes: list[Scene[Any]]) -> None:
        super().__init__(referee, Style())
        self._scenes = scenes

    def picture(self, turn: Turn[Terms], options: list[Terms]) -> Facts:
        whole = Pictures()
        for index, (scene, term) in enumerate(zip(self._scenes, turn.position, strict=True)):
            moves = [move for move, option in enumerate(options) if option[index] != term]
            own = scene.referee.begin(term, turn.player)
            picture = scene.picture(own, [options[move][index] for move in moves])
            whole.add(scene.rules.show(term), picture, moves)
        return whole.facts()


class Pictures:
    """The pictures of a sum's games, joined into one."""

    def __init__(self) -> None:
        self._terms: list[Facts] = []
        self._cells: list[Sequence[str]] = []
        self._ways: list[Facts] = []
        self._clicks: dict[str, list[int]] = {}
        self._colours: set[tuple[str, ...]] = set()

    def add(self, text: str, picture: Facts | None, moves: list[int]) -> None:
        """Add a game, whose own moves have these numbers in the sum."""
        number, first = len(self._terms) + 1, len(self._cells)
        term = {"title": f"Game {number}", "text": text, "first_row": first, "board": None}
        self._terms.append(term)
        if picture is None:
            return
        term["board"] = picture | {"ways": [], "clicks": {}}  # the whole picture has those
        self._cells += picture["cells"]
        if picture["colours"]:
            self._colours.add(tuple(picture["colours"]))
        for cell, begun in picture["clicks"].items():
            self._clicks[_lowered(cell, first)] = [len(self._ways) + way for way in begun]
        for way in picture["ways"]:
            name = {"name": f"{way['name']} in game {number}"} if "name" in way else {}
            self._ways.append({"move": moves[way["move"]], **_lowered_way(way, first), **name})

    def facts(self) -> Facts:
        return {
            "look": "sum",
            "cells": self._cells,
            "row_labels": [],
            "column_labels": [],
            "caption": "",
            "colours": min(self._colours) if len(self._colours) == 1 else None,
            "ways": self._ways,
            "clicks": self._clicks,
            "terms": self._terms,
        }


def _lowered_way(way: Facts, rows: int) -> Facts:
    return {
        "change": {_lowered(cell, rows): new for cell, new in way["change"].items()},
        "path": [
            stage | {"cells": [_lowered(cell, rows) for cell in stage["cells"]]}
            for stage in way["path"]
        ],
    }


def _lowered(key: str, rows: int) -> str:
    row, column = key.split(",")
    return f"{int(row) + rows},{column}"
