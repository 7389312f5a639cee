"""What the compiled sweeps share. Each module imports Numba, so import them late."""
