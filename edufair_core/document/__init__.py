"""What a page or a report can hold, as plain data, and the renderers that draw it."""
