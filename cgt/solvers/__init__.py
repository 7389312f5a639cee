"""One module or folder a method."""
