"""An audit's charts: exact for the page, and in steps for a report."""
