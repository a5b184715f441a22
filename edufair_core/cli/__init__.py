"""The `edufair` command."""
