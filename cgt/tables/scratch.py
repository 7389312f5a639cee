"""The folder in which an unfinished solve keeps its work. It may hold a user's files too."""

import os
import re
from contextlib import suppress
from pathlib import Path

from cgt.errors import TableError
from cgt.tables.files import UNFINISHED, own_files, remove, write_error
from cgt.tables.journal import is_journal
from cgt.tables.pieces import SUFFIX

PIECE = re.compile(f"[0-9a-f]+{re.escape(SUFFIX)}")


class Scratch:
    """A table's `scratch/`: a journal, and the files of sorted positions that it names."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.journal = folder, folder / "journal"

    @property
    def is_in_use(self) -> bool:
        """Whether a solve has left work here. Its pieces show that, if the journal is damaged."""
        if self.journal.is_symlink():
            return False
        return is_journal(self.journal) or bool(own_files(self.folder, SUFFIX))

    def create(self) -> None:
        if os.path.lexists(self.journal):
            raise TableError(
                f"The solve needs the name {self.journal}, and that file is not its own. "
                "Move it away, or give a new folder."
            )
        try:
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise write_error(self.folder, error) from error

    def clear(self) -> None:
        """Remove what a solve has written, and the folder if that was all."""
        if not self.is_in_use:
            return
        remove([*own_files(self.folder, SUFFIX), *own_files(self.folder, UNFINISHED)])
        with suppress(OSError), self.journal.open(encoding="latin-1") as lines:
            for line in lines:  # only this shows which pieces an older release wrote
                remove(self.folder / name for name in PIECE.findall(line))
        remove([self.journal])
        with suppress(OSError):
            self.folder.rmdir()
