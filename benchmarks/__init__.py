"""Quality, speed and memory. Run each as `python -m benchmarks.NAME`."""

import os

# NumPy's idle threads spin, which would count as work for us and for the peers.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
