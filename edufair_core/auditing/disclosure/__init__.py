"""What may be passed on without telling of a few students."""
