"""How rows hang together: students, clusters and strata."""
