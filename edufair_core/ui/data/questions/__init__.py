"""The three questions of the Data page, and the button that follows them."""
