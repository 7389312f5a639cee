"""The default names of a board game's moves, and the reading of them as players type them.

    b2          a placement             b2,b3       two at once
    a1-a2       a move                  a1-a2/b3    a move, and a placement such as an arrow
    xb3         a removal               a1-a2xb3    a move, and a removal elsewhere
    pass        no change of the board  a7-a8=Q     a promotion

Moves that would share a name get the details that tell them apart: the symbol (`b2=o`), the pieces
that are flipped or pushed (`b2/c2`), other fields (`b2 bank=3`), or the turn (`b2 again`).
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

from cgt.protocol.boards.changes import Step, change_between
from cgt.protocol.boards.equipment import EMPTY
from cgt.protocol.boards.forms import Form

Words: TypeAlias = list[str]  # the cells, symbols and marks of a name

PASS = "pass"
MARKS = r"[\s,;:/=+>\-\u2010-\u2015\u2212\u2192]+"  # that may stand between the words of a move
MOST_SUGGESTED = 8


class Details(NamedTuple):
    """What a name says beyond the least."""

    symbols: bool = False
    effects: bool = False  # flipped and pushed pieces
    fields: tuple[str | int, ...] = ()
    turn: bool = False


class Move:
    """One move of a board game, which can be written in more or less detail."""

    def __init__(self, form: Form, position: object, option: object) -> None:
        self.form, self.position, self.option = form, position, option
        self.before, self.after = form.pieces(position), form.pieces(option)
        self.change = change_between(self.before, self.after)
        self.names = self.before.layout.names

    def name(self, details: Details) -> str:
        return " ".join(filter(None, ["".join(self.words(details)), *self._notes(details)])) or PASS

    def words(self, details: Details) -> Words:
        """Write what happens on the board."""
        steps, placed, removed, pushed, replaced = self.change
        # What is left out of a short name must not be all that there is to say.
        if not (steps or placed or removed):
            placed, replaced = replaced, []
        if not details.effects:
            pushed, replaced = [], []
        leading: Sequence[Step | int] = steps or placed
        following = [*(placed if steps else ()), *pushed, *replaced]
        words: Words = []
        for each in leading:
            words += [",", *self._cells(each), *self._symbol(each, details)]
        removals = [word for cell in removed for word in ("x", self.names[cell])]
        # The symbol comes last, as in a1-c3xb2=K, where it could not be taken for an x.
        cut = len(words) - len(self._symbol(leading[0], details)) if len(leading) == 1 else None
        words = words[1:cut] + removals + (words[cut:] if cut else [])
        for each in following:
            words += ["/", *self._cells(each), *self._symbol(each, details)]
        return words

    def _cells(self, part: Step | int) -> Words:
        if isinstance(part, Step):
            return [self.names[part.origin], "-", self.names[part.target]]
        return [self.names[part]]

    def _symbol(self, part: Step | int, details: Details) -> Words:
        if isinstance(part, Step):
            symbol = self.after[part.target]
            return ["=", symbol] if symbol != self.before[part.origin] else []
        return ["=", self.after[part]] if details.symbols else []

    def _notes(self, details: Details) -> Iterator[str]:
        if details.fields:
            old, new = self.form.others(self.position), self.form.others(self.option)
            for key in details.fields:
                if isinstance(key, int) or old[key] != new[key]:  # only its place names an entry
                    yield self.form.write(key, new[key])
        if details.turn and self.before.turn == self.after.turn:
            yield "again"

    def spellings(self, details: Details) -> Iterator[str]:
        """Yield other ways in which a player might write the move: its words, with no marks."""
        for words in self._wordings(details):
            bare = [word for word in words if word not in (",", "-", "/", "=")]
            for gap in (" ", ""):
                yield " ".join([gap.join(bare), *self._notes(details)]).strip()

    def _wordings(self, details: Details) -> Iterator[Words]:
        yield (words := self.words(details))
        yield self.words(details._replace(symbols=True))
        yield self.words(details._replace(effects=True))
        steps, placed, removed, _, _ = self.change
        if len(steps) == 1 and self.before[steps[0].target] != EMPTY:
            yield [words[0], "x", *words[2:]]  # a capture, as chess writes it
        if removed and "x" not in (*self.names, words[-1]):
            yield [word for word in words if word != "x"]
        if len(placed) == 2 and not (steps or removed or details.symbols):
            yield [*reversed(words[:3]), *words[3:]]


class MoveNames:
    """The names of one player's options at one position. No two options have the same."""

    def __init__(
        self, form: Form, position: object, options: Iterable[Any], write: Callable[[Any], str]
    ) -> None:
        """`write` gives the text of a position, which names a move if nothing shorter can."""
        options = list(dict.fromkeys(options))
        alike = defaultdict(list)
        for option in options:
            if is_comparable(form, position, option):
                move = Move(form, position, option)
                alike[move.name(Details())].append(move)
        changes = [move.change for moves in alike.values() for move in moves]
        with_arrows = {tuple(change.steps) for change in changes if change.steps and change.placed}
        self._moves: list[tuple[Move, Details]] = []
        for moves in alike.values():
            # Beside a1-a2/b3, an arrow that falls where the piece stood is a1-a2/a1, not a1-a2.
            least = Details(effects=tuple(moves[0].change.steps) in with_arrows)
            details = _details_for(moves, least)
            self._moves += [(move, details) for move in moves]
        names = {move.option: move.name(details) for move, details in self._moves}
        uses = Counter(names.values())  # cells may be so named that two names run together
        self.names: dict[Any, str] = {
            option: names[option] if uses[names.get(option, "")] == 1 else write(option)
            for option in options
        }

    @cached_property
    def spellings(self) -> dict[Any, list[str]]:
        """Each option's name, and then the other spellings that fit it alone."""
        others = {move.option: dict.fromkeys(move.spellings(how)) for move, how in self._moves}
        spelt = {option: [name, *others.get(option, ())] for option, name in self.names.items()}
        uses = Counter(key for each in spelt.values() for key in set(map(_split, each)))
        return {
            option: [name, *(each for each in rest if each and uses[_split(each)] == 1)]
            for option, (name, *rest) in spelt.items()
        }


def is_comparable(form: Form, position: object, option: object) -> bool:
    """Whether two positions have the game's usual form, and the same board and symbols."""
    if not (form.fits(position) and form.fits(option)):
        return False
    return form.pieces(position).equipment is form.pieces(option).equipment


def _details_for(moves: list[Move], least: Details) -> Details:
    """Choose the details that help to tell apart some moves with one short name."""
    details, distinct = least, len({move.name(least) for move in moves})
    for detail in ("symbols", "effects", *((key,) for key in moves[0].form.examples), "turn"):
        if distinct == len(moves):
            break
        if isinstance(detail, tuple):
            fuller = details._replace(fields=details.fields + detail)
        else:
            fuller = details._replace(**{detail: True})  # type: ignore[arg-type]
        if detail == "effects" and len({_without_symbols(move) for move in moves}) == 1:
            fuller = fuller._replace(symbols=True)  # the same cells flip, perhaps to other symbols
        if (count := len({move.name(fuller) for move in moves})) > distinct:
            details, distinct = fuller, count
    return details


def _without_symbols(move: Move) -> str:
    return move.name(Details(effects=True))


def loose_matches(named: dict[str, Any], text: str, cells: Sequence[str]) -> list[Any]:
    """List the options that some text may mean, whatever its marks, spaces and capitals.

    A gap may be left out, but not put where the name has none: `1-12` never means `11-2`.
    """
    folds: list[Callable[[str], str]] = [str]
    if len(set(map(str.casefold, cells))) == len(cells):
        folds.append(str.casefold)
    for fold in folds:
        typed = _split(fold(text))
        spelt = [(_split(fold(name)), option) for name, option in named.items()]
        same = [option for words, option in spelt if words == typed]
        joined = [option for words, option in spelt if _is_run_together(typed, words)]
        if typed and (same or joined):
            return list(dict.fromkeys(same or joined))
    return []


def suggestion(named: dict[str, Any], text: str, matches: Sequence[Any]) -> str:
    """Say why some text is no move, with the moves that may have been meant."""
    names: dict[Any, str] = {}
    for name, option in named.items():
        names.setdefault(option, name)
    if matches:
        return f"it could be {_listed([names[option] for option in matches], 'or')}"
    if not names:
        return "no move is left"
    typed = "".join(_split(text.casefold()))
    begun = [name for name in names.values() if "".join(_split(name.casefold())).startswith(typed)]
    if typed and begun:
        return f"it is not one of the legal moves; did you mean {_listed(begun, 'or')}?"
    return f"it is not one of the legal moves, which are {_listed(list(names.values()), 'and')}"


def _listed(names: list[str], conjunction: str) -> str:
    if len(names) > MOST_SUGGESTED:
        names = [*names[: MOST_SUGGESTED - 1], f"{len(names) - MOST_SUGGESTED + 1:,} others"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _split(text: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFKC", text).replace("×", "x")
    text = re.sub(r"(?<![^\s=(,])-(?=\d)", "minus", text)  # the sign of a number is no mark
    return tuple(filter(None, re.split(MARKS, re.sub("['\"]", "", text))))


def _is_run_together(typed: Sequence[str], words: Sequence[str]) -> bool:
    """Whether `typed` is `words`, with some of the gaps left out."""
    if "".join(typed) != "".join(words):
        return False
    return set(accumulate(map(len, typed))) <= set(accumulate(map(len, words)))
