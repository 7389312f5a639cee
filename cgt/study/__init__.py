"""Ways to test and explore a game."""
