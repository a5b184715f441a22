"""The common kinds of chart as plain HTML, which a browser shows without loading Plotly."""
