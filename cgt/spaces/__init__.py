"""Rankings: a dense number for each position, so that a table needs no keys."""

from cgt.spaces.box import Box
from cgt.spaces.partitions import Partitions
from cgt.spaces.space import Space

__all__ = ["Box", "Partitions", "Space"]
