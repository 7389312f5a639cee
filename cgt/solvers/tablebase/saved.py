"""Solved tiers in a table: a shard for each, compressed in blocks. docs/tables.md has the format.

shard = | number of values | the values | their counts | where each block ends | the blocks |
"""

import functools
import zlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple

import numpy as np

from cgt.errors import TableError
from cgt.protocol import P
from cgt.runtime.progress import Throttle
from cgt.solvers.tablebase.index import Index, Order
from cgt.solvers.tablebase.solved import BLOCK, HeldTier, SolvedTier, TierStore
from cgt.solvers.tablebase.tiers import Tier, Tiers
from cgt.solvers.tablebase.values import Codes, Entries, Palette, code_type
from cgt.tables.files import ShardFiles, remove, write_shard
from cgt.tables.identity import stable_text
from cgt.tables.manifest import TIERS, Manifest, Receipt, tier_file, tier_number
from cgt.tables.shards import Words
from cgt.tables.table import PAGE_BYTES, Table

LEVEL = 4  # of zlib: higher ones take twice as long, to save a tenth
BLOCKS_KEPT = 64  # of a tier, once they have been read
BEST_RATIO = 20  # by which a table might be compressed; with less room, it is not begun
SHARE_FOR_SAVING = 0.05  # of the time, that may go on writing the manifest


class Record(NamedTuple):
    """What a manifest says of one tier."""

    entry: dict[str, Any]  # in `layout.tiers`
    receipt: Receipt | None  # None if its shard is damaged

    @property
    def number(self) -> int:
        return tier_number(self.entry["position"])


def records_in(manifest: Manifest) -> list[Record]:
    receipts = manifest.shards[: len(manifest.tiers)]  # see `TableTiers.save`
    return list(map(Record, manifest.tiers, receipts))


class SavedTier(SolvedTier):
    """A tier that is read from its shard, a block at a time."""

    def __init__(self, store: "SavedTiers[Any]", tier: Tier, record: Record) -> None:
        self._store = store
        self._tier = tier
        self._entry = record.entry
        self._number = record.number
        self._kept: dict[int, Codes] = {}

    @cached_property
    def index(self) -> Index:
        tiers = self._store.tiers
        symbols = tuple(map(tiers.equipment.number_of, self._entry["order"]))
        return tiers.indexes.index(self._tier.counts, Order(symbols, self._entry["leading"]))

    @cached_property
    def leads_to(self) -> list[Tier]:
        return [self._store.by_number[int(each, 16)] for each in self._entry["leads_to"]]

    def summary(self) -> dict[str, Any]:
        return {"counts": dict(self._entry["counts"]), "longest": self._entry["longest"]}

    def _words(self, first: int, count: int) -> list[int]:
        shard = self._store.files.probe(self._number)
        return [shard[at] for at in range(first, first + count)]

    @cached_property
    def histogram(self) -> dict[int, int]:
        (count,) = self._words(0, 1)
        return dict(zip(self._words(1, count), self._words(1 + count, count), strict=True))

    @property
    def _block_count(self) -> int:
        return -(-self.index.size // BLOCK)

    def _compressed(self, number: int) -> bytes:
        ends = 1 + 2 * len(self.values)
        start, stop = self._words(ends + number - 1, 2)
        first = 8 * (ends + self._block_count)
        shard = self._store.files.probe(self._number)
        return shard.bytes_between(first + (start if number else 0), first + stop)

    def _codes(self, compressed: bytes) -> Codes:
        codes = np.frombuffer(zlib.decompress(compressed), code_type(len(self.values)))
        if codes.max() > len(self.values):  # machine code would read past the values
            raise TableError(f"{self._store.files.path(self._number)} has a code with no value.")
        return codes

    def block(self, number: int) -> Codes:
        if (codes := self._kept.get(number)) is None:
            if len(self._kept) >= BLOCKS_KEPT:
                self._kept = {}
            codes = self._kept[number] = self._codes(self._compressed(number))
        return codes

    def load(self) -> Entries:
        codes = np.empty(self.index.size, code_type(len(self.values)))

        def fill(number: int, compressed: bytes) -> None:
            codes[number * BLOCK : (number + 1) * BLOCK] = self._codes(compressed)

        numbers = range(self._block_count)
        with ThreadPoolExecutor(self._store.tiers.job.threads) as pool:
            list(pool.map(fill, numbers, map(self._compressed, numbers)))
        self._store.files.close(self._number)
        return Entries(self.index, codes, Palette(self.values))


def shard_of(tier: HeldTier, threads: int) -> Words:
    with ThreadPoolExecutor(threads) as pool:
        compress = functools.partial(zlib.compress, level=LEVEL)
        blocks = list(pool.map(compress, (codes.data for _, codes in tier.blocks())))
    ends = np.cumsum(list(map(len, blocks))).tolist()
    head = [len(tier.histogram), *tier.histogram, *tier.histogram.values(), *ends]
    padding = bytes(-ends[-1] % 8)
    return np.frombuffer(b"".join([np.array(head, "<u8").tobytes(), *blocks, padding]), "<u8")


class SavedTiers(TierStore[P]):
    """The tiers in a folder. It writes their shards, but leaves the manifest to `TableTiers`."""

    keeps_all_in_memory = False

    def __init__(self, tiers: Tiers[P], folder: Path) -> None:
        super().__init__(tiers)
        self.records: dict[Tier, Record] = {}
        self.by_number: dict[int, Tier] = {}
        self._receipts: dict[int, Receipt] = {}
        self.files = ShardFiles(folder, self._receipts, PAGE_BYTES, tier_file)

    def include(self, records: Iterable[Record]) -> None:
        """Take in some tiers that have been written."""
        for record in records:
            if (number := record.number) in self._receipts:
                continue
            position = self.tiers.rules.read(record.entry["position"])
            tier = self.by_number[number] = self.tiers.stored_tier_of(position)
            self.records[tier] = record
            if record.receipt:
                self._receipts[number] = record.receipt
                self.solved[tier] = SavedTier(self, tier, record)

    def add(self, component: Mapping[Tier, HeldTier]) -> None:
        texts = {tier: self._first_position(tier, held) for tier, held in component.items()}
        numbers = {tier: tier_number(text) for tier, text in texts.items()}
        records = []
        for tier, held in component.items():
            leads_to = [numbers.get(each) or self.records[each].number for each in held.leads_to]
            entry = {"position": texts[tier], **self._described(tier, held, leads_to)}
            tally = entry["counts"]["loss"], entry["counts"]["draw"]
            words = shard_of(held, self.tiers.job.threads)
            where = self.files.folder, numbers[tier]
            records.append(Record(entry, write_shard(*where, words, PAGE_BYTES, tally, tier_file)))
        self.include(records)

    def _first_position(self, tier: Tier, held: HeldTier) -> str:
        """Write the position by which a table knows a tier: that of its first entry."""
        if damaged := self.records.get(tier):  # other tiers name it by this text, which may vary
            return str(damaged.entry["position"])
        first, codes = next((first, codes) for first, codes in held.blocks() if codes.any())
        _, (row,) = held.index.unrank(first + np.flatnonzero(codes)[:1])
        return self.tiers.recorded(self.tiers.valid_position(tier, row))

    def _described(self, tier: Tier, held: HeldTier, leads_to: list[int]) -> dict[str, Any]:
        facts, (symbols, leading) = self.tiers.facts(tier), held.index.order
        facts["fields"] = {name: stable_text(value) for name, value in facts["fields"].items()}
        return facts | {
            "order": "".join(self.tiers.equipment.symbols[each] for each in symbols),
            "leading": leading,
            "entries": held.index.size,
            **held.summary(),
            "leads_to": sorted(f"{number:016x}" for number in leads_to),
        }


class TableTiers(SavedTiers[P], Generic[P]):
    """The tiers of a table, whose manifest it keeps up to date."""

    def __init__(self, tiers: Tiers[P], table: Table, solver: str) -> None:
        super().__init__(tiers, table.folder)
        self.table, self._solver = table, solver
        self.include(records_in(table.manifest))
        self._at_first, self._saved = dict(self.records), len(self.solved)
        self._saves = Throttle(SHARE_FOR_SAVING)

    def damaged(self) -> list[P]:
        lost = [record for record in self.records.values() if record.receipt is None]
        return [self.tiers.rules.read(record.entry["position"]) for record in lost]

    def require_room(self, entries: int) -> None:
        self.table.require_disk(entries // BEST_RATIO)

    def add(self, component: Mapping[Tier, HeldTier]) -> None:
        super().add(component)
        self.save_if_due()

    def save_if_due(self) -> None:
        """Save any new tiers in the manifest, unless that would be so soon as to slow the solve."""
        if len(self.solved) > self._saved and self._saves.is_due:
            with self._saves.timing():
                self.save()

    def withdraw(self) -> None:
        added = [self.records[tier].number for tier in self.records.keys() - self._at_first.keys()]
        self.records = dict(self._at_first)
        self.save()
        remove(map(self.files.path, added))

    def save(self) -> None:
        self._saved = len(self.solved)
        records = [self.records[tier] for tier in sorted(self.records, key=self.tiers.sort_key)]
        shards = [record.receipt for record in records]
        root = self.tiers.stored_tier_of(self.tiers.rules.read(self.table.manifest.root))
        if root not in self.records:
            shards.append(None)  # in place of all that is still to be solved
        self.table.update(
            solver=self._solver,
            positions=sum(sum(record.entry["counts"].values()) for record in records),
            layout={"kind": TIERS, "block": BLOCK, "tiers": [record.entry for record in records]},
            shards=shards,
        )
