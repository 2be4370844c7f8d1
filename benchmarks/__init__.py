"""Quality, speed and memory. Run each as `python -m benchmarks.NAME`."""

import os
from urllib.request import getproxies

# NumPy's idle threads spin, which would count as work for us and for the peers.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# A proxy would be a host that we did not start. Downloads of peers and models may still use one.
_UNPROXIED = f"127.0.0.1,localhost,{getproxies().get('no', '')}"
os.environ.update(no_proxy=_UNPROXIED, NO_PROXY=_UNPROXIED)
