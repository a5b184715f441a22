"""Three-stage inference on what goes with students' results."""
