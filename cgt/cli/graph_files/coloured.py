"""Read a list of edges with a column `colour`. Edges may be parallel, or loops.

The header says which column is which. Without one, `edges+no-header:FILE` must be asked for.
"""

from typing import NamedTuple

from cgt.cli.graph_files.headings import (
    INDEX_HEADING,
    NODE_LIKE_HEADINGS,
    PLAIN_HEADINGS,
    headings_of,
    named_ends,
)
from cgt.cli.graph_files.opening import name_of_file, open_source
from cgt.cli.graph_files.source import (
    Row,
    Source,
    counts_up,
    filled_lines,
    require_node,
    split_rows,
    words_of,
)
from cgt.errors import InputError
from cgt.protocol.edge_notation import (
    COLOUR_KEYS,
    COLOURED_SPELLING,
    COLOURS,
    ColouredEdges,
    parse_colour,
)
from cgt.runtime.notes import note

HEADER = "source,target,colour"
ADVICE = f"Save it as a list of edges under the header {HEADER}."


class Columns(NamedTuple):
    one: int
    other: int
    colour: int


def read_file(text: str) -> ColouredEdges:
    source = open_source(text, COLOURED_SPELLING, advice=ADVICE)
    if source.format not in (None, "edges") or "counts" in source.options:
        raise InputError(f"{source.name} must be a list of edges under the header {HEADER}.")
    rows = split_rows(source, filled_lines(source))
    if "no-header" in source.options:
        first = int("index" in source.options)
        columns, width, body = Columns(first, first + 1, first + 2), first + 3, rows
    else:
        start = _header(source, rows)
        _leave_out_titles(source, rows[:start])
        header, *body = rows[start:]
        if _lacks_index_heading(source, header, body):
            header = Row(header.line, ["", *header.cells])
        columns, width = _columns(source, header), len(header.cells)
    if not body:
        raise source.empty()
    edges = [_edge(source, row, columns, width) for row in body]
    return ColouredEdges(edges, name_of_file(source))


def _colour_columns(row: Row) -> list[int]:
    return [at for at, heading in enumerate(headings_of(row)) if heading in COLOUR_KEYS]


def _header(source: Source, rows: list[Row]) -> int:
    """Find the header: of the rows that name a column of colours, the last above any edge."""
    found = None
    for place, row in enumerate(rows):
        if found is not None and _could_be_edge(row):
            break
        if _colour_columns(row) and not row.is_lone:
            found = place
    if found is None:
        raise InputError(
            f"{source.name} has no column headed colour. Put {HEADER} on its first line or, if "
            f"each line is two nodes and a colour, name the file as edges+no-header:{source.path}"
        )
    return found


def _could_be_edge(row: Row) -> bool:
    """Tell whether a row could be an edge, as it has a colour beside other cells."""
    letters = [colour[0] for colour in COLOURS]
    return not row.is_lone and any(cell.casefold() in (*COLOURS, *letters) for cell in row.cells)


def _leave_out_titles(source: Source, titles: list[Row]) -> None:
    for row in titles:
        if _could_be_edge(row) and len(words_of(row.line.text)) == 3:
            raise source.malformed(
                row.line, "it stands above the header. If it is a title, put # before it"
            )
        note(f"Line {row.line.number} of {source.name} is taken as a heading.")


def _lacks_index_heading(source: Source, header: Row, body: list[Row]) -> bool:
    """Tell whether the header leaves out the column of row names, as R's write.table does."""
    if not body or any(len(row.cells) != len(header.cells) + 1 for row in body):
        return False
    is_from_r = header.line.text.startswith('"') and counts_up([row.cells[0] for row in body])
    return "index" in source.options or (is_from_r and "no-index" not in source.options)


def _columns(source: Source, header: Row) -> Columns:
    """Find the ends by their headings or, if there are just two other columns, take those."""
    colour, *others = _colour_columns(header)
    if others:
        raise source.malformed(header.line, "it has more than one column of colours")
    if ends := named_ends(header, PLAIN_HEADINGS + NODE_LIKE_HEADINGS):
        return Columns(*ends, colour)
    rest = [
        at
        for at, heading in enumerate(headings_of(header))
        if at != colour
        and not (INDEX_HEADING.fullmatch(heading) or (at == 0 and "index" in source.options))
    ]
    if len(rest) != 2:
        raise source.malformed(header.line, "head the columns of the nodes source and target")
    return Columns(rest[0], rest[1], colour)


def _edge(source: Source, row: Row, columns: Columns, width: int) -> tuple[str, str, str]:
    one, other, colour = map(row.cell, columns)
    if not (one and other and colour):
        raise source.malformed(row.line, "an edge is two nodes and a colour")
    if len(row.cells) > width:
        raise source.malformed(
            row.line, f"it has more than {width} cells. Put a name that has spaces in quotes"
        )
    for node in (one, other):
        require_node(source, row, node)
    try:
        return one, other, parse_colour(colour)
    except ValueError as error:
        raise source.malformed(row.line, error) from error
