"""What the moves are, what a position is worth, and what a solver is asked and answers."""
