"""The lines of a certificate, which docs/certificates.md specifies.

cgt certificate 1
{"game": "Nim", "parameters": {...}, "position": "1,2", "claim": {"outcome": "win"}}
(1,2) (1,1)
(0,1) (0,0)
(1,0) (0,0)
"""

import io
import json
import os
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TextIO

from cgt.certificates.checker import Node, first_movers, name
from cgt.certificates.watching import Watch
from cgt.errors import Error, InputError, TableError
from cgt.model.rules import Rules, shorten
from cgt.model.theories.scores import signed
from cgt.protocol import Game, Outcome, P, ScoringGame, parameters
from cgt.tables.identity import recorded, restored

TITLE, VERSION = "cgt certificate", "1"
LONGEST_LINE = 1_000_000  # characters
LONG_LINE = 1000  # characters, at which memory is looked at without delay
OUTCOMES = {str(outcome): int(outcome) for outcome in Outcome}
VERBS = {"win": "wins", "loss": "loses", "draw": "draws"}

Claim = dict[str, Any]  # one of the keys `outcome`, `score` and `outcomes`, as in a solve's JSON
Moves = dict[str, str]  # the name of an option, by `key_of` the position


class Header(NamedTuple):
    """What a certificate is about, and what it claims."""

    game: str  # the name of the class
    parameters: dict[str, Any]
    position: str | None  # None for the start
    claim: Claim


def key_of(node: Node) -> str:
    """Return the words that start a position's line."""
    return f"{node.side} {name(node.position)}" if node.side else name(node.position)


# Claims


def claim_of(game: Game[P], values: list[int]) -> Claim:
    """Return the claim that a position has these values, one for each first mover."""
    if len(values) > 1:
        outcomes = [str(Outcome(value)) for value in values]
        return {"outcomes": dict(zip(first_movers(game), outcomes, strict=True))}
    (value,) = values
    return {"score": value} if isinstance(game, ScoringGame) else {"outcome": str(Outcome(value))}


def values_in(claim: Claim, game: Game[P]) -> list[int]:
    """Invert `claim_of`. Raise InputError if the claim is not one that it would give."""
    sides, values = first_movers(game), []
    match claim:
        case {"outcomes": {"left": str(left), "right": str(right)}}:
            values = [OUTCOMES[each] for each in (left, right) if each in OUTCOMES]
        case {"outcome": str(outcome)} if outcome in OUTCOMES:
            values = [OUTCOMES[outcome]]
        case {"score": score} if type(score) is int and isinstance(game, ScoringGame):
            values = [score]
    if len(values) != len(sides) or claim_of(game, values) != claim:
        example = json.dumps(claim_of(game, [1] * len(sides)))
        raise InputError(
            f"The certificate claims {shorten(json.dumps(claim))}, but a claim about "
            f"{type(game).__name__} is like {example}."
        )
    return values


def in_words(claim: Claim) -> str:
    if "score" in claim:
        return f"the score is {signed(claim['score'])} for the player to move"
    if "outcome" in claim:
        return f"the player to move {VERBS[claim['outcome']]}"
    left, right = (VERBS[claim["outcomes"][side]] for side in ("left", "right"))
    return f"Left {left} moving first, and Right {right} moving first"


# The game and the position


def recorded_parameters(game: Game[P]) -> dict[str, Any]:
    """Return the parameters as a header has them. A default that JSON cannot hold is left out."""
    found = {}
    for key, field in parameters.fields(type(game)).items():
        value = getattr(game, key)
        with suppress(TableError):
            written = json.loads(json.dumps(recorded(key, value)))
            if isinstance(written, dict) or restored(written) == value:
                found[key] = written
        if key not in found and value != parameters.default(field):
            raise InputError(
                f"A certificate cannot record the parameter {key}, a {type(value).__name__}. Make "
                "it the default, or use numbers, strings, graphs, boards and tuples of them."
            )
    return found


def parameters_in(header: Header, kind: type[Game[P]]) -> dict[str, object]:
    """Return the parameters that a header records for a class of game."""
    if header.game != kind.__name__:
        raise InputError(f"The certificate is for {shorten(header.game)!r}, not {kind.__name__}.")
    values = {}
    for key, written in header.parameters.items():
        if key not in parameters.fields(kind):
            raise InputError(f"The certificate sets {shorten(key)!r}, which {kind.__name__} lacks.")
        try:
            values[key] = restored(written)
        except Exception as error:
            raise InputError(f"The certificate's parameter {key} is damaged: {error!r}.") from error
    return values


def recorded_position(rules: Rules[P], position: P) -> str | None:
    """Return a text that the game reads back as this very position, or else None for its start."""
    for write in (type(rules.game).format, Game.format):
        with suppress(Exception):
            if rules.read(text := write(rules.game, position)) == position:
                return text
    with suppress(Error):
        if position == rules.start():
            return None
    raise InputError(
        f"A certificate cannot record the position {rules.show(position)}, as "
        f"{rules.name}.parse() does not read it back. Mend parse() and format()."
    )


# Lines


def lines_of(header: Header, moves: Moves) -> Iterator[bytes]:
    yield f"{TITLE} {VERSION}\n".encode()
    yield encoded(json.dumps(header._asdict()))
    for key, option in moves.items():
        yield encoded(f"{key} {option}")


def encoded(line: str) -> bytes:
    if len(line) >= LONGEST_LINE:
        raise InputError(
            f"A certificate has at most {LONGEST_LINE:,} characters in a line, too few for "
            f"{shorten(line)}"
        )
    return f"{line}\n".encode()


class Reader:
    """Reads a certificate a line at a time: first the header, and then the moves."""

    def __init__(self, file: TextIO, shown: str, watch: Watch) -> None:
        self._file = file
        self._shown = shown
        self._watch = watch
        self._number = 0

    def _error(self, problem: str) -> InputError:
        return InputError(f"Cannot read {self._shown}, line {self._number}: {problem}.")

    def _next_line(self) -> str:
        """Return the next line that is not blank, or "" at the end."""
        while True:
            self._number += 1
            line = self._file.readline(LONGEST_LINE + 1)
            if "\0" in line or "\N{REPLACEMENT CHARACTER}" in line:
                raise self._error("it is not text in UTF-8 or UTF-16, as a certificate is")
            if len(line) > LONGEST_LINE:
                raise self._error(f"it has over {LONGEST_LINE:,} characters")
            self._watch.tick()
            if len(line) > LONG_LINE:
                self._watch.require_memory()
            if not line.isspace():
                return line

    def header(self) -> Header:
        *title, version = self._next_line().split() or [""]
        if title != TITLE.split():
            raise self._error(f"a certificate starts with the line '{TITLE} {VERSION}'")
        if version != VERSION:
            raise self._error(f"it has version {shorten(version)!r}, which needs a later cgt")
        try:
            record = json.loads(self._next_line())
        except (ValueError, RecursionError) as error:
            raise self._error(f"the header is not JSON ({error})") from error
        match record:
            case {"game": str(), "parameters": {}, "position": str() | None, "claim": {}, **others}:
                if not others:
                    return Header(**record)
        raise self._error(
            'the header must be like {"game": "Nim", "parameters": {}, "position": "1,2", '
            '"claim": {"outcome": "win"}}'
        )

    def moves(self, has_sides: bool) -> Moves:
        moves: Moves = {}
        self._watch.follow("reading the certificate, {} moves", moves)
        while words := self._next_line().split():
            if has_sides and (len(words) != 3 or words[0] not in ("left", "right")):
                raise self._error("a move is three words: left or right, a position and its option")
            if not has_sides and len(words) != 2:
                raise self._error("a move is two words: a position and its option")
            if (key := " ".join(words[:-1])) in moves:
                raise self._error(f"an earlier line has a move for {shorten(key)!r} too")
            moves[key] = words[-1]
        return moves


@contextmanager
def reading(path: str, watch: Watch) -> Iterator[Reader]:
    """Open a certificate. It may be too large to decode at once, as other text files are."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            is_wide = file.peek(2).startswith((BOM_UTF16_LE, BOM_UTF16_BE))
            text = io.TextIOWrapper(file, "utf-16" if is_wide else "utf-8-sig", errors="replace")
            yield Reader(text, path, watch)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
