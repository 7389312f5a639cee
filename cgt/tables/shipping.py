"""Carry a job to another machine, with the files of its plugin, and test what arrives."""

import copyreg
import sys
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Generic

from cgt.errors import TableError
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.protocol import Game, P, parameters
from cgt.protocol.overrides import is_built_in
from cgt.runtime.loading import load_file
from cgt.tables.dependencies import dependencies
from cgt.tables.identity import file_of, sample_digest, source_files

if sys.version_info < (3, 12):
    # Dask sends a script's classes by value, and there a cached property holds a lock.
    copyreg.pickle(
        cached_property,
        lambda member: (type(member), (member.func,), {"attrname": member.attrname}),
    )


class _PortableGame(Generic[P]):
    """A game that pickles with its plugin's files, as the other machine may not have them."""

    def __init__(self, game: Game[P]) -> None:
        kind, path = type(game), file_of(type(game))
        self.game: Game[P] | None = game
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

    def open(self) -> Game[P]:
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


class PortableJob(Generic[P]):
    """A job that pickles. `open` refuses it if the rules behave differently there.

    A worker may have another environment or another version of a package, and so other rules.
    """

    def __init__(self, job: Job[P]) -> None:
        assert job.table
        self._game, self._root = _PortableGame(job.game), job.rules.format(job.position)
        self._merges_twins = job.merges_twins
        self._sample_digest = sample_digest(self._job_of(job.game))
        # Play may have filled a memo, so a value may be as it was or as it is.
        self._before = job.table.manifest.facts.get("rules", {}).get("digests", {})
        self._now = _digests(self._job_of(job.game))

    def _job_of(self, game: Game[P]) -> Job[P]:
        return Job(game, rules_of(game).read(self._root), stored_by_twins=self._merges_twins)

    def open(self) -> Job[P]:
        job = self._job_of(self._game.open())
        found = _digests(job)
        names = [
            name
            for name, digest in self._now.items()
            if found.get(name, "none") not in (digest, self._before.get(name))
        ]
        if names:
            difference = f"they read {', '.join(names)}, which has another value there"
        elif sample_digest(job) != self._sample_digest:
            difference = "they allow other moves or results there"
        else:
            return job
        raise TableError(
            f"The rules of {type(job.game).__name__} differ on a worker: {difference}. "
            "Give every worker the same Python, environment, files and packages."
        )


def _digests(job: Job[P]) -> dict[str, str]:
    """Fingerprint the rules by their bytecode, as a script's classes arrive without their file."""
    if is_built_in(type(job.game)):
        return {}
    return dependencies(job.game, job.position, by_bytecode=True).digests
