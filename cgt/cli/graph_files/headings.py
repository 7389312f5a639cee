"""The headings of the columns in a list of edges."""

import re

from cgt.cli.cells import folded
from cgt.cli.graph_files.source import Row

# The headings of an edge's two ends. Those of the second kind are also common names of nodes.
PLAIN_HEADINGS = [("source", "target"), ("from", "to"), ("src", "dst")]
NODE_LIKE_HEADINGS = [("u", "v"), ("node1", "node2"), ("v1", "v2"), ("x1", "x2")]
INDEX_HEADING = re.compile(r"|#|unnamed:\d+")


def named_ends(row: Row, pairs: list[tuple[str, str]]) -> tuple[int, int] | None:
    """Find the two columns that a header names by one of these pairs."""
    headings = headings_of(row)
    for first, second in pairs:
        if first in headings and second in headings:
            return headings.index(first), headings.index(second)
    return None


def headings_of(row: Row) -> list[str]:
    """Return a row's cells in one spelling, so that `Node 1` and `node_1` are alike."""
    return list(map(folded, row.cells))
