"""Spaces: each gives its positions dense numbers, their ranks, so that a table needs no keys."""

from cgt.protocol.space import Space
from cgt.spaces.box import Box
from cgt.spaces.partitions import Partitions

__all__ = ["Box", "Partitions", "Space"]
