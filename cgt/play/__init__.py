"""A game in progress, for the terminal and the browser alike."""
