"""One module for each format: Plotly, SVG, PDF, Excel and CSV."""
