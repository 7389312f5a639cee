"""The reading of a board game's moves as players type them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

Part: TypeAlias = tuple[str, ...]  # words that keep their order, such as the two cells of a step

MARKS = r"[\s,;:/=+>\-\u2010-\u2015\u2212\u2192]+"  # that may stand between the words of a move
MOST_SUGGESTED = 8


def words_in(text: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFKC", text).replace("×", "x")
    text = re.sub(r"(?<![^\s=(,])-(?=\d)", "minus", text)  # the sign of a number is no mark
    return tuple(filter(None, re.split(MARKS, re.sub("['\"]", "", text))))


def loose_matches(named: dict[str, Any], text: str, cells: Sequence[str]) -> list[Any]:
    """List the options that some text may mean, whatever its marks, spaces and capitals.

    A gap may be left out, but not put where the name has none: `1-12` never means `11-2`.
    Failing all else, parts of a name that only commas separate may come in any order.
    """
    folds: list[Callable[[str], str]] = [str]
    if len(set(map(str.casefold, cells))) == len(cells):
        folds.append(str.casefold)
    ways = [_is_same, _is_run_together]
    if not any("," in cell for cell in cells):
        ways.append(_is_reordered)
    for fold in folds:
        typed = " ".join(words_in(fold(text)))
        for fits in ways if typed else ():
            if found := [option for name, option in named.items() if fits(typed, fold(name))]:
                return list(dict.fromkeys(found))
    return []


def _is_same(typed: str, name: str) -> bool:
    return typed == " ".join(words_in(name))


def _is_run_together(typed: str, name: str) -> bool:
    return _after(typed, words_in(name)) == ""


def _is_reordered(typed: str, name: str) -> bool:
    return _is_made_of(typed, [set(map(words_in, group.split(","))) for group in name.split()])


def _is_made_of(typed: str, groups: list[set[Part]]) -> bool:
    """Whether some text is the groups in order, with the parts of each in any order."""
    if not groups:
        return not typed
    first, *later = groups
    for part in first:
        left = [first - {part}, *later] if len(first) > 1 else later
        if (rest := _after(typed, part)) is not None and _is_made_of(rest, left):
            return True
    return False


def _after(typed: str, words: Part) -> str | None:
    """Return what follows some words, with or without gaps, or None if they do not come first."""
    for word in words:
        if not typed.startswith(word):
            return None
        typed = typed.removeprefix(word).lstrip()
    return typed


def suggestion(named: dict[str, Any], text: str, matches: Sequence[Any]) -> str:
    """Say why some text is no move, with the moves that may have been meant."""
    names: dict[Any, str] = {}
    for name, option in named.items():
        names.setdefault(option, name)
    if matches:
        return f"it could be {_listed([names[option] for option in matches], 'or')}"
    if not names:
        return "no move is left"
    typed = _squeezed(text)
    begun = [name for name in names.values() if _squeezed(name).startswith(typed)]
    if typed and begun:
        return f"it is not one of the legal moves; you may mean {_listed(begun, 'or')}"
    return f"it is not one of the legal moves, which are {_listed(names.values(), 'and')}"


def _squeezed(text: str) -> str:
    return "".join(words_in(text.casefold()))


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Sort names, with a2 before a10."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(9), name))


def _listed(names: Iterable[str], conjunction: str) -> str:
    """List names in quotes, since a name may hold commas or end with a dot."""
    shown = list(map(repr, in_natural_order(names)))
    if len(shown) > MOST_SUGGESTED:
        shown = [*shown[: MOST_SUGGESTED - 1], f"{len(shown) - MOST_SUGGESTED + 1:,} others"]
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
