"""Stage 1 of Drivers: which columns go with the outcome."""
