"""Several columns of scores on the same students, with lists of the same length."""
