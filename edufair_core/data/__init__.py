"""Tables of students: reading them, knowing their columns and joining them."""
