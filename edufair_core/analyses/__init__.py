"""The analyses that build on an audit, each in a folder of its own."""
