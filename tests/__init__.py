import gc
import os

# The tests run side by side, where threads that spin while they wait only slow each other down.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# With the large libraries loaded, each full search for garbage takes a good part of a second.
gc.set_threshold(50_000)
