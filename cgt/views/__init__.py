"""Show games and solutions: as text, in files, in plots and in a browser."""
