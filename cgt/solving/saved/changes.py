"""How a plugin's rules differ from those that a table records, and what no record can show."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple

from cgt.model.job import Job
from cgt.protocol import P
from cgt.protocol.literals import classes_beside
from cgt.solving.saved.provenance import is_marked, mark
from cgt.solving.saved.roots import recordable
from cgt.tables import constants
from cgt.tables.dependencies import dependencies
from cgt.tables.identity import fingerprint, source_files
from cgt.tables.manifest import Manifest
from cgt.tables.source_text import file_digest, with_all_imports

MOST_NAMED = 3  # of the files or constants in a message


class Changes(NamedTuple):
    """What puts a table's rules in doubt. With none of these, they are proven to be the same."""

    edits: list[str]  # the files that have been edited
    constants: list[str]  # the names of those that have changed
    memos: list[str]  # and of changed values that are known to change by themselves
    gaps: list[str]  # clauses that say what is not fingerprinted

    def known(self) -> str:
        """Say what is known to have changed, as a clause. It is empty if nothing is."""
        if self.edits:
            return f"{_listed(self.edits)} has been edited"
        return _has_changed(self.constants) if self.constants else ""

    def cause(self) -> str:
        """Say why the table is in doubt, as a clause. It is empty if it is not."""
        if known := self.known():
            return known
        if self.gaps:
            return self.gaps[0]
        return _has_changed(self.memos) if self.memos else ""

    def likely_reason(self) -> str:
        """Return a sentence on the cause of doubt, with a space before it, to add to a refusal."""
        cause = self.cause()
        return f" It was in doubt, as {cause}." if cause else ""


UNCHANGED = Changes([], [], [], [])


def _has_changed(names: list[str]) -> str:
    return f"the rules read {_listed(names)}, which has changed since the table was made"


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + (", and more" if names[MOST_NAMED:] else "")


class Fingerprint(Generic[P]):
    """Digests of a plugin's code, constants and files. Take it before play can fill a memo."""

    def __init__(self, job: Job[P], manifest: Manifest | None = None) -> None:
        """Give the `manifest` that it is to be compared with, if there is one."""
        self._game = game = job.game
        root = job.rules.read(recordable(job.rules, job.position))  # as a table gives it back
        classes = list(classes_beside(type(game))) if job.roots or job.tablebase else []
        self._take = partial(dependencies, game, root, classes)
        self._digests, code_files, self.gaps = self._take()
        self._files = with_all_imports([*source_files(type(game)), *code_files])
        is_old = manifest is not None and "rules" not in manifest.facts
        self._old_digests = constants.digests(game) if is_old else {}

    def record(self, unsteady: Iterable[str] = ()) -> dict[str, object]:
        """Return what a manifest is to hold as `facts.rules`."""
        files = defaultdict(list)  # by name alone, so that they may move
        for path in self._files:
            files[path.name].append(file_digest(path))
        return {"digests": self._digests, "files": dict(files), "unsteady": sorted(set(unsteady))}

    def changed_by_play(self) -> list[str]:
        """Name the values that differ by now."""
        return _differences(self._digests, self._take().digests)

    def compare(self, manifest: Manifest) -> Changes:
        """Return how these rules differ from those that a manifest records."""
        record = manifest.facts.get("rules", {})
        edits = [str(path) for path in self._files if _is_edited(path, record.get("files", {}))]
        if not edits and fingerprint(type(self._game)) != manifest.fingerprint:
            edits = [f"the source of {type(self._game).__name__}"]
        gaps = [f"{gap}, which no fingerprint covers" for gap in self.gaps]
        if not gaps and is_marked("confirmed", self._check_key(manifest)):
            return Changes(edits, [], [], [])
        if not record:
            return self._compare_with_old(manifest, edits, gaps)
        names = _differences(record["digests"], self._digests)
        memos = [name for name in names if name in record["unsteady"]]
        return Changes(edits, [name for name in names if name not in memos], memos, gaps)

    def _compare_with_old(self, manifest: Manifest, edits: list[str], gaps: list[str]) -> Changes:
        """Compare with a table from before `facts.rules`, which has `facts.constants` at most."""
        recorded = manifest.facts.get("constants", {})
        changed = [name for name, each in recorded.items() if self._old_digests.get(name) != each]
        missing: Iterable[str] = ["the rules' constants"]
        if "constants" in manifest.facts:
            missing = constants.unrecorded(self._game, recorded, self._files)
        gaps += [f"an older cgt made it, and kept no full record of {each}" for each in missing]
        return Changes(edits, changed, [], gaps)

    def remember_check(self, manifest: Manifest) -> None:
        """Remember that a new solve by these rules has agreed with a table, to spare another."""
        if not self.gaps:
            mark("confirmed", self._check_key(manifest))

    def _check_key(self, manifest: Manifest) -> str:
        return f"{manifest.to_json()!r} {self._digests}"


def _is_edited(path: Path, recorded: Mapping[str, list[str]]) -> bool:
    return path.name in recorded and file_digest(path) not in recorded[path.name]


def _differences(these: Mapping[str, str], those: Mapping[str, str]) -> list[str]:
    """Return the names that only one side has, or whose digests differ."""
    return sorted({name for name, _ in these.items() ^ those.items()})
