"""Ways to show games and solutions. None of them names a game."""
