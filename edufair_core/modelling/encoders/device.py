"""This module chooses the device on which torch computes."""

import torch


def best_device() -> torch.device:
    """Return a GPU if there is one, or else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
