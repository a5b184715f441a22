"""Waiting for something that another thread or process does."""

import time


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.1)
    return False
