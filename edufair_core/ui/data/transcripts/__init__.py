"""Course records on the Data page."""
