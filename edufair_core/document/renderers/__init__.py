"""A module or a folder for each format in which a document or a chart is shown."""
