"""Carry a game to another machine, with the files of its plugin."""

import tempfile
from pathlib import Path
from typing import Any

from cgt.protocol import Game, parameters
from cgt.protocol.overrides import is_built_in
from cgt.runtime.loading import load_file
from cgt.tables.identity import file_of, source_files


class PortableGame:
    """Pickles without naming the plugin's module, which the other machine may not have."""

    def __init__(self, game: Game[Any]) -> None:
        kind, path = type(game), file_of(type(game))
        self.game: Game[Any] | None = game
        # Dask sends a script's or a notebook's classes by value. A package must be installed.
        importable = "." in kind.__module__ or kind.__module__ == "__main__"
        if path and not (is_built_in(kind) or importable or "." in kind.__qualname__):
            self.game, self.file, self.name = None, path.name, kind.__name__
            self.parameters = parameters.values(game)
            self.files = {
                str(each.relative_to(path.parent)): each.read_bytes()
                for each in source_files(kind)
                if each.is_relative_to(path.parent)
            }

    def open(self) -> Game[Any]:
        if self.game is None:
            self._folder = tempfile.TemporaryDirectory(prefix="cgt-plugin-")
            for name, source in self.files.items():
                path = Path(self._folder.name, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(source)
            module = load_file(Path(self._folder.name, self.file))
            self.game = getattr(module, self.name)(**self.parameters)
        assert self.game is not None
        return self.game
