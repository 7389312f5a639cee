"""The names by which people know the games."""

import re

IRREGULAR = {
    "waldo": "Waldo's Nim",
    "dawsons-chess": "Dawson's Chess",
    "dawsons-kayles": "Dawson's Kayles",
    "tic-tac-toe": "Tic-tac-toe",
    "octal": "Octal games",
    "subtraction": "Subtraction games",
}


def title_of(name: str) -> str:
    """From an entry point, such as toads-and-frogs, or a file, such as my_game.py:Small."""
    if name in IRREGULAR:
        return IRREGULAR[name]
    words = re.split(r"[-_]", re.sub(r"\.py(:|$)", "_", name))
    return " ".join(
        word if word == "and" else word[:1].upper() + word[1:] for word in words
    ).strip()
