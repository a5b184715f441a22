"""The Debias page: the options, a recipe of her own, and the comparison of all methods."""
