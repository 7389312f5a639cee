"""What the compiled sweeps share. Each module imports Numba, so import them late.

They keep to Numba's documented interface, so that a new release of it does not break them.
"""
