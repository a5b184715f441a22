import os

# The tests run side by side, where threads that spin while they wait only slow each other down.
os.environ.setdefault("OMP_NUM_THREADS", "1")
