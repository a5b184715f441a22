"""An audit in plain words."""
