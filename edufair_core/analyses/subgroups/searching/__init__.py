"""The search itself, on arrays of codes. It knows nothing of audits or labels."""
