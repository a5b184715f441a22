"""Methods that adjust finished scores or cut-offs."""
