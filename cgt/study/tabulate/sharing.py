"""Check that cells which differ only in declared start parameters can share one solve.

A built-in game is taken at its word. A plugin could pass a parameter to its rules in three ways:

a rule reads the field                  the solve is of a copy without it, so this is an error
an attribute is derived from it         the cells' attributes differ, so they are solved apart
`start` stores it, say in a global      that is a side effect, so they are solved apart
"""

import pickle
from dataclasses import replace
from typing import NamedTuple

from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.protocol import Game, Position, start_parameters
from cgt.protocol.boards.positions import slots_in
from cgt.protocol.overrides import is_built_in
from cgt.study.tabulate.family import Family, Setting
from cgt.study.tabulate.side_effects import PluginState
from cgt.study.tabulate.withheld import Withheld, attributes_of


class Started(NamedTuple):
    """The game of a cell, and its start."""

    game: Game[Position]
    start: Position


class Sharing:
    """Makes the games of one group's cells.

    For a plugin, it compares every game with the first, and hides the parameters from the rules.
    """

    def __init__(self, family: Family) -> None:
        self.obstacle: str | None = None  # why the cells cannot share a solve after all
        self._family = family
        self._names = start_parameters.declared(family.kind)
        self._state: PluginState | None = None  # once a plugin's first game has been made
        self._attributes: dict[str, object] = {}  # of that game
        self._equipment: list[object] = []  # of its start
        self._withheld: Withheld[Position] | None = None

    def started(self, setting: Setting) -> Started:
        if self._state is not None:
            return self._start_and_compare(setting, self._state)
        started = self._start(setting)
        if not is_built_in(self._family.kind):
            self._adopt(started.game)
            self._equipment = _equipment_of(started.start)
        return started

    def for_all_cells(self, job: Job[Position]) -> Job[Position]:
        """Turn a cell's job into one whose solution is right for the other cells too."""
        return replace(job, game=self._withheld.game) if self._withheld else job

    def stored_as(self, job: Job[Position], start: Position) -> Position:
        """Put another cell's start in this job's form: Chomp adds empty rows to a smaller board."""
        # A plugin's `validate` may go by the very parameters that differ.
        return start if self._withheld else job.rules.admit(start)

    def holds(self, job: Job[Position], start: Position) -> bool:
        """Whether a job's space has another cell's start."""
        return job.space is not None and self.stored_as(job, start) in job.space

    def require_kept(self) -> None:
        """Raise RulesError if the rules have broken the declaration."""
        if self._withheld:
            self._withheld.require_unread()

    def _start(self, setting: Setting) -> Started:
        game = self._family.game(setting)
        return Started(game, rules_of(game).start())

    def _start_and_compare(self, setting: Setting, state: PluginState) -> Started:
        before = state.snapshot()
        try:
            started = self._start(setting)
        finally:  # a setting may be refused after it has been stored
            if not state.snapshot().is_same(before):
                self.obstacle = "start() or __post_init__ changes something outside the game"
        attributes = self._other_attributes(started.game)
        for name in sorted(attributes.keys() | self._attributes.keys()):
            if not _are_identical(attributes.get(name, ...), self._attributes.get(name, ...)):
                self.obstacle = f"the attribute {name} is not the same for all of them"
                if name == "_declared_symmetries":
                    self.obstacle = "their symmetries differ"
        if _equipment_of(started.start) != self._equipment:
            self.obstacle = "their boards differ"
        return started

    def _adopt(self, first: Game[Position]) -> None:
        self._attributes = self._other_attributes(first)
        if not start_parameters.has_built_in_rules(type(first)):
            self._withheld = Withheld(first, self._names)
        self._state = PluginState(first)

    def _other_attributes(self, game: Game[Position]) -> dict[str, object]:
        attributes = attributes_of(game)
        return {name: value for name, value in attributes.items() if name not in self._names}


def _equipment_of(start: Position) -> list[object]:
    return [slot.get(start).equipment for slot in slots_in(start)]


def _are_identical(one: object, other: object) -> bool:
    """Whether two values cannot be told apart. `==` would miss a type, an order or an attribute."""
    if one is other:
        return True
    try:
        return pickle.dumps(one) == pickle.dumps(other)
    except Exception:  # such as a lambda, which may have the parameter in its closure
        return False
