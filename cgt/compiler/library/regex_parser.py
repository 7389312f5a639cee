"""Turn a regular expression into a program for the machine in `regex_machine`.

All of this runs in Python, while compiling. `re` has accepted the pattern first, so nothing here
looks for errors of syntax.
"""

import re
import sys
from typing import NamedTuple

from cgt.compiler.library.marks import compile_time

# An instruction is one of these and two operands, x and y. A jump counts rows from its own.
(
    RANGE,  # take a character from x to y
    CHOICE,  # take a character from one of the x ranges that follow
    PLAIN,  # give up if the next character needs the tables of Unicode
    FORK,  # jump by x, and by y if that fails
    JUMP,  # by x
    SAVE,  # the position, in slot x
    HOLD,  # save the height of the stack in slot x
    CUT,  # forget the forks since HOLD x, and go back to the position in slot y
    BACK,  # by x characters
    BACKREFERENCE,  # take what group x took
    START,
    END,  # or, if x, just before a last newline
    FAIL,
    ACCEPT,
) = range(14)
ROW = 3  # ints in an instruction
LONGEST = 10_000  # characters, or instructions: a counted repeat is written out in full

Row = tuple[int, int, int]
Ranges = list[tuple[int, int]]

CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
CATEGORIES: dict[str, Ranges] = {
    "d": [(0x30, 0x39)],
    "s": [(0x09, 0x0D), (0x1C, 0x20)],
    "w": [(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)],
}
REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
BOUNDARY = r"(?<=\w)(?!\w)|(?<!\w)(?=\w)"


class Unsupported(Exception):
    """Names a part of a pattern that the machine cannot do just as `re` does."""


class Fragment(NamedTuple):
    rows: list[Row]
    width: int = 0  # the fewest characters that it takes


def _require_short(length: int) -> None:
    if length > LONGEST:
        raise Unsupported("so many parts")


def _complement(ranges: Ranges) -> Ranges:
    gaps, first = [], 0
    for low, high in sorted(ranges):
        if first < low:
            gaps.append((first, low - 1))
        first = max(first, high + 1)
    return [*gaps, (first, sys.maxunicode)]


def _one_of(ranges: Ranges, has_category: bool = False) -> Fragment:
    rows = [(RANGE, low, high) for low, high in ranges]
    if len(rows) > 1:
        rows.insert(0, (CHOICE, len(rows), 0))
    return Fragment([(PLAIN, 0, 0), *rows] if has_category else rows, 1)


def _repeated(piece: Fragment, least: int, most: int | None, is_lazy: bool) -> Fragment:
    def fork(skip: int) -> Row:
        return (FORK, skip, 1) if is_lazy else (FORK, 1, skip)

    if not piece.width and (most is None or most > 1):
        raise Unsupported("a repeat of what can match the empty string")
    step = len(piece.rows) + 1
    if step * (most or least) > LONGEST:
        raise Unsupported("so long a repeat")
    rows = piece.rows * least
    if most is None:
        rows += [fork(step + 1), *piece.rows, (JUMP, -step, 0)]
    else:
        for left in range(most - least, 0, -1):
            rows += [fork(left * step), *piece.rows]
    return Fragment(rows, piece.width * least)


class Parser:
    def __init__(self, pattern: re.Pattern[str]) -> None:
        self.rest, self.names = pattern.pattern, pattern.groupindex
        self.slots = 2 * (pattern.groups + 1)  # the ends of each group; lookarounds add theirs
        self.opened = 0
        self.widths: dict[int, int] = {}

    def take(self, syntax: str) -> re.Match[str] | None:
        if found := re.match(syntax, self.rest):
            self.rest = self.rest[found.end() :]
        return found

    def alternatives(self) -> Fragment:
        pieces = [self.sequence()]
        length = len(pieces[0].rows)
        while self.take(r"\|"):
            pieces.append(self.sequence())
            length += len(pieces[-1].rows) + 2
            _require_short(length)
        rows = pieces[-1].rows
        for first, _ in reversed(pieces[:-1]):
            rows = [(FORK, 1, len(first) + 2), *first, (JUMP, len(rows) + 1, 0), *rows]
        return Fragment(rows, min(piece.width for piece in pieces))

    def sequence(self) -> Fragment:
        rows: list[Row] = []
        width = 0
        while self.rest and self.rest[0] not in "|)":
            piece = self.repeat(self.atom())
            rows += piece.rows
            width += piece.width
            _require_short(len(rows))
        return Fragment(rows, width)

    def repeat(self, piece: Fragment) -> Fragment:
        if found := self.take("[*+?]"):
            least, most = REPEATS[found[0]]
        elif found := self.take(r"\{([0-9]+)\}"):
            least = most = int(found[1])
        elif found := self.take(r"\{([0-9]*),([0-9]*)\}"):
            least, most = int(found[1] or 0), int(found[2]) if found[2] else None
        else:
            return piece
        if self.take(r"\+"):
            raise Unsupported("a possessive repeat")
        return _repeated(piece, least, most, is_lazy=bool(self.take(r"\?")))

    def atom(self) -> Fragment:
        if self.take(r"\^|\\A"):
            return Fragment([(START, 0, 0)])
        if found := self.take(r"\$|\\Z"):
            return Fragment([(END, int(found[0] == "$"), 0)])
        if self.take(r"\\b"):
            self.rest = f"{BOUNDARY}){self.rest}"
            return self.enclosed()
        if found := self.take(r"\\(?![0-7]{3})([1-9][0-9]?)|\(\?P=(.*?)\)"):
            number = int(found[1]) if found[1] else self.names[found[2]]
            return Fragment([(BACKREFERENCE, number, 0)], self.widths[number])
        if self.take(r"\("):
            return self.group()
        if self.take(r"\["):
            return self.set()
        if self.take(r"\."):
            return _one_of(_complement([(ord("\n"), ord("\n"))]))
        if ranges := self.category():
            return _one_of(ranges, has_category=True)
        code = self.character()
        return _one_of([(code, code)])

    def enclosed(self) -> Fragment:
        piece = self.alternatives()
        self.take(r"\)")
        return piece

    def group(self) -> Fragment:
        if self.take(r"\?:"):
            return self.enclosed()
        if found := self.take(r"\?(<?)([=!])"):
            return self.lookaround(is_behind=bool(found[1]), is_negative=found[2] == "!")
        if not self.take(r"\?P<.*?>") and self.rest.startswith("?"):
            raise Unsupported(f"`({self.rest[:2]}`")
        number = self.opened = self.opened + 1
        rows, self.widths[number] = self.enclosed()
        return Fragment(
            [(SAVE, 2 * number, 0), *rows, (SAVE, 2 * number + 1, 0)], self.widths[number]
        )

    def lookaround(self, is_behind: bool, is_negative: bool) -> Fragment:
        opened = self.opened
        rows, width = self.enclosed()
        height, position = self.slots, self.slots + 1
        self.slots += 2
        rows = [(BACK, width if is_behind else 0, 0), *rows, (CUT, height, position)]
        if is_negative:
            if self.opened != opened:  # `re` may keep what it took
                raise Unsupported("a capturing group inside a negative lookaround")
            rows = [(FORK, 1, len(rows) + 2), *rows, (FAIL, 0, 0)]
        return Fragment([(SAVE, position, 0), (HOLD, height, 0), *rows])

    def set(self) -> Fragment:
        is_negated, has_category = self.take(r"\^"), False
        ranges: Ranges = []
        while not (ranges and self.take(r"\]")):
            if category := self.category():
                ranges, has_category = ranges + category, True
            else:
                low = self.character()
                ranges.append((low, self.character() if self.take(r"-(?!\])") else low))
        return _one_of(_complement(ranges) if is_negated else ranges, has_category)

    def category(self) -> Ranges:
        if not (found := self.take(r"\\([dswDSW])")):
            return []
        ranges = CATEGORIES[found[1].lower()]
        return _complement(ranges) if found[1].isupper() else ranges

    def character(self) -> int:
        if found := self.take(r"\\(x.{2}|u.{4}|U.{8})"):
            return int(found[1][1:], 16)
        if found := self.take(r"\\([0-7]{1,3})"):
            return int(found[1], 8)
        if found := self.take(r"\\([A-Za-z])"):
            if found[1] not in CONTROLS:
                raise Unsupported(f"`{found[0]}`")
            return ord(CONTROLS[found[1]])
        self.take(r"\\")
        character, self.rest = self.rest[0], self.rest[1:]
        return ord(character)


class Regex:
    """A pattern with its program. It is not a struct, so it always stays a constant."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        _require_short(len(pattern.pattern))
        parser = Parser(pattern)
        rows = [(SAVE, 0, 0), *parser.alternatives().rows, (SAVE, 1, 0), (ACCEPT, 0, 0)]
        self.program = tuple(number for row in rows for number in row)
        self.pattern, self.groups, self.slots = pattern, pattern.groups, parser.slots


@compile_time
def parsed(pattern: str | re.Pattern[str], flags: int) -> Regex | str:
    """Compile a pattern, or return a message that says why it does not compile."""
    try:
        pattern = re.compile(pattern, flags)
        if not isinstance(pattern.pattern, str):
            raise Unsupported("bytes")
        if pattern.flags != re.UNICODE:
            raise Unsupported("flags")
        return Regex(pattern)
    except Unsupported as part:
        return f"a regular expression with {part} does not compile"
    except RecursionError:
        return "a regular expression that nests so deeply does not compile"
    except (re.error, TypeError, ValueError, OverflowError) as error:
        return f"this is no regular expression: {error}"


@compile_time
def number_of(regex: Regex, name: str) -> int:
    return regex.pattern.groupindex.get(name, -1)


@compile_time
def parsed_template(regex: Regex, template: str) -> tuple[str | int, ...] | str:
    """Split a replacement into texts and group numbers, or return what is wrong with it."""
    try:
        regex.pattern.sub(template, "")
    except (re.error, IndexError) as error:
        return f"this is no replacement: {error}"
    parts: list[str | int] = []
    syntax = r"(?s)([^\\]+)|\\g<(\w+)>|\\([1-9])(?![0-9])|\\(.)"
    for text, name, digit, escaped in re.findall(syntax, template):
        if group := name or digit:
            parts.append(number_of(regex, group) if group.isidentifier() else int(group))
        elif text or escaped in CONTROLS or escaped == "\\":
            parts.append(text or CONTROLS.get(escaped, escaped))
        else:
            return f"a replacement with `\\{escaped}` does not compile"
    return tuple(parts)
