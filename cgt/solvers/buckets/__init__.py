"""How `dfs` and `graph` settle everything in a large game: on all cores, from disk, or on Dask.

This is breadth-first search with delayed duplicate detection, and then retrograde analysis.
Positions are spread over *buckets* by their hashes, and numbered within each. The work goes in
*phases*, each made of *tasks* that run side by side. A task reads pieces (tables/pieces.py) and
writes new ones, so it can run anywhere, and again after a crash.

    forward, expanding, numbering   find the positions, a level at a time, and their moves
    levels                          evaluate them, if every move leads one level deeper
    reversing, countdown            evaluate them otherwise
    saving, solution                sort them into a table, or keep them in memory

    solve                           runs those in order
    scheduler                       cuts a phase into tasks, and keeps the journal
    workspace, context              what one task works with, and what the tasks of a process share
    routes                          the bit layouts of a move and of a count of moves

    level          the positions at one distance from the starts
    batch          positions of a level that are expanded together
    degree         how many moves a position has; or, with none, its packed value
    route          the bucket that a move leads to
    target         the number, in that bucket, of the position that it leads to
    reverse edge   the bucket and the number that a move comes from
    partition      some buckets, with the reverse edges of their positions
    message        the packed value that a move would give its maker, sent along a reverse edge

Say that A, in bucket 0, moves to B in bucket 7 and to C in bucket 2. Expanding A writes a degree of
two moves, the routes 7 and 2, and the options in the order of their buckets: C, B. Numbering finds
that B is new and C is not, and writes their numbers as the targets. No position is looked up again:
to follow a route is to take that bucket's next target.
"""
