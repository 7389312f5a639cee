"""The starts of a table that has several. They are in a file beside it, and are seldom read."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Generic

from xxhash import xxh3_64_hexdigest

from cgt.errors import TableError
from cgt.model.job import Job
from cgt.model.rules import Rules
from cgt.protocol import P
from cgt.runtime.lazy import Mapped
from cgt.tables.table import ROOTS, Table


def recorded_roots(job: Job[P]) -> tuple[bytes, dict[str, int | str]]:
    """Return the file of a job's roots, and what the manifest is to say of it."""
    data = _listed(recordable(job.rules, start) for start in job.starts)
    return data, {"count": data.count(b"\n"), "checksum": xxh3_64_hexdigest(data)}


def has_same_roots(table: Table, job: Job[P]) -> bool:
    """Return whether a job has exactly the table's roots, without reading their file."""
    checksum = xxh3_64_hexdigest(_listed(map(job.rules.format, job.starts)))
    return bool(table.manifest.facts.get("roots", {}).get("checksum") == checksum)


def _listed(texts: Iterable[str]) -> bytes:
    return "".join(f"{json.dumps(text)}\n" for text in sorted(set(texts))).encode()


def recordable(rules: Rules[P], position: P) -> str:
    """Return a position's text, which must read back as the same position."""
    if rules.read(text := rules.format(position)) != position:
        raise TableError(f"A table cannot record {text}, as parse() does not read it back.")
    return text


def stored_roots(table: Table, rules: Rules[P]) -> Sequence[P]:
    """Return a table's roots, or none if it has only one start. A tablebase has one a tier."""
    if tiers := table.manifest.tiers:
        return Mapped(rules.read, [tier["position"] for tier in tiers])
    if "roots" not in table.manifest.facts:
        return ()
    return Mapped(RootsFile(table, rules).root, range(table.manifest.facts["roots"]["count"]))


class RootsFile(Generic[P]):
    """The file of a table's roots. It is read and checked when the first of them is needed."""

    def __init__(self, table: Table, rules: Rules[P]) -> None:
        self._path, self._facts = table.folder / ROOTS, table.manifest.facts["roots"]
        self._rules = rules

    @cached_property
    def _texts(self) -> list[str]:
        try:
            data = self._path.read_bytes()
        except OSError as error:
            raise TableError(f"Cannot read {self._path}: {error.strerror}.") from error
        if xxh3_64_hexdigest(data) != self._facts["checksum"]:
            raise TableError(f"{self._path} is damaged. Restore it, or solve into a new folder.")
        return list(map(json.loads, data.splitlines()))

    def root(self, index: int) -> P:
        return self._rules.read(self._texts[index])
