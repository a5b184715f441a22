"""Reading files into typed tables, describing those tables, and the examples."""
