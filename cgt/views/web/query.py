"""What the page asks about: a game and a turn of it, all in text."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cgt.errors import InputError
from cgt.model.rules import shorten
from cgt.tables.identity import with_imports


@dataclass(frozen=True)
class Query:
    """The body of a request. All of it is checked for its type, and the rest is up to the game."""

    source: str  # an entry point or a file, from the server's list and never from the page
    settings: tuple[tuple[str, str], ...]
    position: str | None  # None for the start
    player: int
    throw: str | None  # None to throw now
    lead: int = 0  # in points so far, of the player to move
    hurried: bool = False  # whether to take only a little of the time limit
    repeats: int = 0  # how often this turn has come before

    @classmethod
    def read(cls, sent: object, games: Mapping[str, str]) -> "Query":
        defaults: dict[str, object] = {"settings": {}, "position": None, "player": 0, "throw": None}
        defaults |= {"lead": 0, "hurried": False, "repeats": 0}
        match defaults | sent if isinstance(sent, dict) else None:
            case {
                "game": str(name),
                "settings": dict(settings),
                "position": str() | None as position,
                "player": 0 | 1 as player,
                "throw": str() | None as throw,
                "lead": int(lead),
                "hurried": bool(hurried),
                "repeats": int(repeats),
            } if all(isinstance(value, str) for value in settings.values()):
                if name not in games:
                    raise InputError(f"No game named {shorten(name)!r} is served here.")
                ordered = tuple(sorted(settings.items()))
                turn = (position, int(player), throw, int(lead))
                return cls(games[name], ordered, *turn, hurried, repeats)
        raise InputError("The request is malformed. Reload the page.")

    def edited_at(self) -> int | None:
        """Return a number that changes with a plugin's file and its imports, if there is one."""
        file, suffix, _ = self.source.rpartition(".py")
        path = Path(file + suffix).expanduser()
        if not suffix:
            return None
        if not path.is_file():  # for now, as while an editor saves it
            return 0
        path = path.resolve()
        return sum(each.stat().st_mtime_ns for each in with_imports(path, path.parent))
