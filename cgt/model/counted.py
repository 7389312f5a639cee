"""What "all positions" means for a job. Reports and manifests hold these words as `counted`."""

SPACE = "space"  # every position of the game's space
REACHABLE = "reachable"
UP_TO_SYMMETRY = "up-to-symmetry"  # those that are reachable, with twins as one
TABLEBASE = "tablebase"  # every arrangement in the tiers that play reaches
UNFINISHED = "unfinished"  # in a game of chance, the positions that have a move
