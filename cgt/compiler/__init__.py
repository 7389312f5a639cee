"""Compile a game's rules, and the solvers' kernels, from Python to machine code.

docs/compiler.md describes the parts. Only `policy` and `source` are cheap to import.
"""
