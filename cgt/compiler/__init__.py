"""A just-in-time compiler from Python to machine code, for games' rules and solvers' kernels.

docs/compiler.md describes the parts. Only `source` is cheap to import.
"""
