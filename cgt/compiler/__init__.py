"""What the compiled sweeps share. Each module imports Numba, so import them late."""

import time

IMPORTED_AT = time.time()  # source that changes after this may not be the code that runs
