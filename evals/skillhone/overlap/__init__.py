"""Skills that do the same job."""

import os

# Nothing here multiplies matrices, and numpy's idle threads would spin on every core as it is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
