"""An audit as tables, JSON and blocks of a report."""
