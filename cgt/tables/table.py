"""A table's folder: who may write to it, and what is left to write."""

import dataclasses
import itertools
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from cgt.errors import OutOfDisk, TableError
from cgt.runtime import system
from cgt.runtime.limits import Limits
from cgt.runtime.notes import note
from cgt.runtime.progress import STEP
from cgt.runtime.units import format_bytes
from cgt.tables import manifest
from cgt.tables.files import (
    UNFINISHED,
    ShardFiles,
    own_files,
    remove,
    write_error,
    write_shard,
    write_whole,
)
from cgt.tables.journal import is_journal
from cgt.tables.manifest import Manifest, Receipt
from cgt.tables.pieces import SUFFIX
from cgt.tables.shards import Words

LOCK = "cgt.lock"
ROOTS = "cgt-roots.jsonl"
PIECE = re.compile(f"[0-9a-f]+{re.escape(SUFFIX)}")
PAGE_BYTES = 1 << 16
MOST_PAGES = 1 << 20  # larger tables get larger pages, so that the manifest opens quickly


def page_size(words: int) -> int:
    """Return the bytes that one checksum covers, in a table of about so many words."""
    doublings = (8 * words // (PAGE_BYTES * MOST_PAGES)).bit_length()
    return PAGE_BYTES << doublings


def unknown_layout(solver: str = manifest.UNCHOSEN) -> dict[str, Any]:
    """Return the fields of a manifest while the number of positions is not known."""
    shape = {"positions": 0, "layout": manifest.PENDING, "page_bytes": PAGE_BYTES, "shards": [None]}
    return shape | {"solver": solver}


def _is_foreign(name: str) -> bool:
    return not (name in (LOCK, ROOTS) or name.endswith(UNFINISHED) or system.is_litter(name))


class Table:
    """A folder with a manifest and shards, or a place for one.

    A new table is *claimed* for a job, *exists* once a solver has begun it, *has work* once that
    has written anything, and is *complete* when no shard is missing.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.scratch = Scratch(self.folder / "scratch")
        self._manifest: Manifest | None = None
        self.reload()

    @classmethod
    def temporary(cls) -> Self:
        """Return a table in a temporary folder, which is removed with the object."""
        table = cls(tempfile.mkdtemp(prefix="cgt-table-"))
        weakref.finalize(table, shutil.rmtree, table.folder, ignore_errors=True)
        return table

    def __reduce__(self) -> tuple[object, ...]:
        return Table, (self.folder,)

    @property
    def is_claimed(self) -> bool:
        """Whether the folder is claimed for some game and its parameters."""
        return self._manifest is not None

    @property
    def exists(self) -> bool:
        """Whether a solver has taken the table on, too."""
        return self.is_claimed and self.manifest.solver != manifest.UNCHOSEN

    @property
    def has_work(self) -> bool:
        """Whether it has shards or scratch files that a solve can go on from."""
        return self.exists and (any(self.manifest.shards) or self.scratch.is_in_use)

    @property
    def is_pending(self) -> bool:
        """Whether a search has begun it, and does not yet know how many positions it has."""
        return self.exists and self.manifest.is_pending

    @property
    def journal(self) -> Path:
        return self.scratch.journal

    @property
    def is_complete(self) -> bool:
        return self.exists and not self.manifest.missing

    @property
    def manifest(self) -> Manifest:
        if self._manifest is None:
            raise TableError(f"There is no table in {self.folder}.")
        return self._manifest

    def reload(self) -> None:
        """Read the manifest, if there is one. Refuse a folder that has only other files."""
        self._manifest = None
        try:
            names = sorted(os.listdir(self.folder))
        except FileNotFoundError:
            return
        except OSError as error:
            raise TableError(f"Cannot use {self.folder} for a table: {error.strerror}.") from error
        if manifest.NAME in names:
            self._use_manifest(Manifest.read(self.folder / manifest.NAME))
        elif others := list(filter(_is_foreign, names)):
            raise TableError(
                f"{self.folder} holds other files, such as {others[0]}, and no {manifest.NAME}. "
                "Give a new or empty folder."
            )

    def claim(self, wanted: Manifest, roots: bytes | None = None) -> None:
        """Record what the table is to hold, in place of any claim under which no work is kept."""
        path = self.folder / ROOTS
        if roots is None:
            self._remove_roots()
        elif self._has_roots or not os.path.lexists(path):
            write_whole(path, [roots])
        elif not (path.is_file() and path.read_bytes() == roots):
            raise TableError(f"{path} is in the way. Move it, or give a new or empty folder.")
        self._use_manifest(wanted)
        self.save()

    def give_up(self) -> None:
        """Withdraw a claim under which no work is kept."""
        self._remove_roots()
        remove([self.folder / manifest.NAME])
        self._manifest = None

    @property
    def _has_roots(self) -> bool:
        return self.is_claimed and "roots" in self.manifest.facts

    def _remove_roots(self) -> None:
        if self._has_roots:
            remove([self.folder / ROOTS])

    def _use_manifest(self, found: Manifest) -> None:
        self._manifest = found
        self.files = ShardFiles(self.folder, found.shards, found.page_bytes, found.file_of)

    def damage(self, limits: Limits) -> dict[int, TableError]:
        """Check every shard that has been written. Return the errors, by the index of the shard."""
        written = {index: each for index, each in enumerate(self.manifest.shards) if each}
        found = {}
        with limits.meter(self.manifest.positions) as meter:
            for index in written:
                if error := self.files.damage(index):
                    found[index] = error
                meter.advance(self.manifest.positions // len(written))
        return found

    @contextmanager
    def writing(self, limits: Limits) -> Iterator[None]:
        """Lock the folder against other writers, and read the manifest again."""
        import filelock

        lock = filelock.FileLock(self.folder / LOCK)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for attempt in itertools.count():
                with suppress(filelock.Timeout):
                    lock.acquire(timeout=4 * STEP)
                    break
                limits.check_time()
                if attempt == 0:
                    note(
                        f"Another process is writing {self.folder}. Waiting for it. A disk that "
                        "cannot lock files keeps the lock of a process that was killed: if none "
                        f"is writing there, on any machine, delete {self.folder / LOCK}."
                    )
        except OSError as error:
            raise write_error(self.folder, error) from error
        try:
            self.reload()
            remove(own_files(self.folder, UNFINISHED))
            yield
            remove(own_files(self.folder, UNFINISHED))  # of a worker that died as it wrote
        finally:
            lock.release()

    def require_disk(self, size: int) -> None:
        free = shutil.disk_usage(self.folder).free
        if size > free:
            kept = " Make room; the same command resumes." if self.has_work else ""
            raise OutOfDisk(
                f"The table needs {format_bytes(size)} more of disk, and {self.folder} has "
                f"{format_bytes(free)} free.{kept}"
            )

    def begin(
        self,
        solver: str,
        positions: int,
        layout: dict[str, object],
        words: list[int],
        remoteness: bool,
    ) -> None:
        """Start a table whose shards will have about so many words, or go on with it."""
        if self.exists:
            self.require_layout(layout)
            self.require_disk(8 * sum(words[index] for index in self.manifest.missing))
            return
        self.require_disk(8 * sum(words))
        shape = {"positions": positions, "layout": layout, "page_bytes": page_size(sum(words))}
        self.update(**shape, solver=solver, remoteness=remoteness, shards=[None] * len(words))

    def reserve(self, solver: str, remoteness: bool) -> None:
        """Claim the folder for a table whose size is not yet known, unless one is laid out."""
        if self.is_pending or not self.exists:
            self.update(**unknown_layout(solver), remoteness=remoteness)

    def publish(self, positions: int, layout: dict[str, object], shards: list[Receipt]) -> None:
        """Complete a pending table, all of whose shards have been written."""
        page_bytes = page_size(positions)
        self.update(positions=positions, layout=layout, page_bytes=page_bytes, shards=shards)

    def revise(self, **changes: Any) -> None:
        """Change some fields of the manifest, which the next save will write."""
        self._use_manifest(dataclasses.replace(self.manifest, **changes))

    def update(self, **changes: Any) -> None:
        self.revise(**changes)
        self.save()

    def require_layout(self, layout: dict[str, object]) -> None:
        if layout != self.manifest.layout:
            raise self.other_layout()

    def other_layout(self) -> TableError:
        return TableError(f"{self.folder} was laid out for other rules. Solve into a new folder.")

    def write(self, index: int, words: Words, tally: tuple[int, int]) -> None:
        """Write a shard and record it. `tally` has its counts of losses and draws."""
        self.record(index, write_shard(self.folder, index, words, self.manifest.page_bytes, tally))

    def record(self, index: int, receipt: Receipt) -> None:
        self.manifest.shards[index] = receipt
        self.save()

    def save(self) -> None:
        write_whole(self.folder / manifest.NAME, [self.manifest.to_json()])


class Scratch:
    """A table's `scratch/`, in which an unfinished solve keeps its work.

    It has a journal, and the files of sorted positions that it names. It may hold a user's too.
    """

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
