"""What a saved table says of itself. docs/tables.md specifies the format."""

import dataclasses
import json
from pathlib import Path
from typing import Any, NamedTuple, Self

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from cgt.errors import TableError
from cgt.model.counted import TABLEBASE, UNFINISHED, UP_TO_SYMMETRY
from cgt.runtime import system

NAME = "manifest.json"
FORMAT = "cgt-table"
VERSION = 2  # of a new table, unless it needs the next
BOARDS_VERSION = 3  # of one with `Pieces` or a layout in it, which an older cgt must not read
CHANCES_VERSION = 3  # of one that value-iteration writes
NEWEST_VERSION = BOARDS_VERSION
PENDING = {"kind": "pending"}  # the layout of a table whose positions are still being found
UNCHOSEN = "auto"  # the solver of a table that none has taken on yet
TIERS = "tiers"  # the kind of layout of a tablebase


def shard_file(index: int) -> str:
    return f"shard-{index:05d}.npy"


def tier_number(position: str) -> int:
    """Digest the position that stands for a tier. Unlike its index, no added tier changes that."""
    return xxh3_64_intdigest(position.encode())


def tier_file(number: int) -> str:
    return f"tier-{number:016x}.npy"


class Receipt(NamedTuple):
    """The manifest's entry for a shard that has been written."""

    words: int
    checksums: str  # 16 hexadecimal digits for each page of its file
    losses: int
    draws: int


@dataclasses.dataclass
class Manifest:
    """The contents of manifest.json."""

    game: str  # the name of its class
    source: str  # where it was found: an installed name, or file.py:Class
    fingerprint: str
    parameters: dict[str, object]
    root: str
    solver: str
    remoteness: bool
    counted: str
    positions: int
    layout: dict[str, Any]
    page_bytes: int
    shards: list[Receipt | None]
    facts: dict[str, Any] = dataclasses.field(default_factory=dict)  # see docs/tables.md
    version: int = VERSION  # a table keeps its own, so that the cgt that began it still opens it

    @property
    def is_pending(self) -> bool:
        return self.layout == PENDING

    @property
    def merges_twins(self) -> bool:
        """Whether one entry stands for all of a position's twins."""
        if self.counted == UP_TO_SYMMETRY:
            return True
        # A game of chance and a tablebase are counted otherwise, so their facts say it.
        return bool(self.facts.get("merges_twins")) or "symmetries" in self.facts

    @property
    def is_tablebase(self) -> bool:
        return self.counted == TABLEBASE

    @property
    def tiers(self) -> list[dict[str, Any]]:
        """In a tablebase, the entry of each shard that has ever been written."""
        return self.layout["tiers"] if self.layout["kind"] == TIERS else []

    def file_of(self, index: int) -> str:
        """Return the name of a shard's file."""
        if index < len(self.tiers):
            return tier_file(tier_number(self.tiers[index]["position"]))
        return shard_file(index)

    @property
    def missing(self) -> list[int]:
        """The indexes of the shards that are still to be written."""
        return [index for index, receipt in enumerate(self.shards) if receipt is None]

    @property
    def counts(self) -> dict[str, int] | None:
        if self.missing or self.counted == UNFINISHED:
            return None
        losses = sum(receipt.losses for receipt in self.shards if receipt)
        draws = sum(receipt.draws for receipt in self.shards if receipt)
        return {"win": self.positions - losses - draws, "loss": losses, "draw": draws}

    def to_json(self) -> bytes:
        record = {"format": FORMAT, "version": self.version, **vars(self), "counts": self.counts}
        record["shards"] = [receipt and receipt._asdict() for receipt in self.shards]
        return json.dumps({**record, "checksum": _checksum(record)}, indent=1).encode() + b"\n"

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            record = json.loads(system.patiently(path.read_bytes))
            if record["format"] != FORMAT:
                raise ValueError("it is not that of a cgt table")
            if record["version"] > NEWEST_VERSION:
                raise TableError(
                    f"{path} is in version {record['version']} of the format, from a newer cgt. "
                    f"This one reads up to version {NEWEST_VERSION}. Upgrade cgt."
                )
            if record.pop("checksum") != _checksum(record):
                raise ValueError("it does not match its checksum")
            record.setdefault("facts", {})
            values = {field.name: record[field.name] for field in dataclasses.fields(cls)}
            values["shards"] = [entry and Receipt(**entry) for entry in record["shards"]]
            return cls(**values)
        except OSError as error:
            raise TableError(f"Cannot read {path}: {error.strerror}.") from error
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            reason = f"it has no key {error}" if isinstance(error, KeyError) else error
            raise TableError(
                f"{path} is malformed: {reason}. Restore it, or solve into a new folder."
            ) from error


def _checksum(record: dict[str, object]) -> str:
    return xxh3_64_hexdigest(json.dumps(record, sort_keys=True, separators=(",", ":")).encode())
