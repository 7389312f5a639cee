"""How `dfs` and `graph` settle everything in a large game: on all cores, from disk, or on Dask.

Positions are spread over *buckets* by their hashes, and numbered within each. The work goes in
*phases*, each made of *steps* that run side by side. A step reads pieces (tables/pieces.py) and
writes new ones, so it can run anywhere, and again after a crash.

    listing, by expanding and absorbing     find the positions, a level at a time, and their moves
    levels                                  evaluate them, if every move leads one level deeper
    turning, countdown                      evaluate them otherwise
    saving, or answers                      sort them into a table, or keep them in memory

    solve                                   those in order
    foreman                                 cuts a phase into steps, and keeps the journal
    step, bench                             what a step has to work with

    level      the positions at one distance from the starts
    batch      positions of a level that are expanded together
    degree     how many moves a position has; or, with none, its packed value (routes.py)
    route      the bucket that a move leads to
    target     the number, in that bucket, of the position that it leads to
    link       a move turned round: the bucket and the number that it comes from
    district   some buckets, with the links of their positions
    offer      the packed value that a move would give its maker, sent along a link

Say that A, in bucket 0, moves to B in bucket 7 and to C in bucket 2. Expanding A writes the degree
of two moves, the routes 7 and 2, and the options, dealt by bucket: C, B. Absorbing finds that B is
new and C is not, and writes their numbers as the targets. No position is looked up again: to follow
a route is to take that bucket's next target.
"""
