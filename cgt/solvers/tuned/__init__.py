"""Solvers that each know the rules of one family of games."""
