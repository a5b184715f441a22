"""Charts as plain data, with one renderer for the page and one for the PDF."""
