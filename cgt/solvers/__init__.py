"""The built-in solvers. Each method has a module or a folder."""
