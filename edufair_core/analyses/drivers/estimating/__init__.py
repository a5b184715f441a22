"""Stages 2 and 3 of Drivers: the controls, the estimate and its checks."""
