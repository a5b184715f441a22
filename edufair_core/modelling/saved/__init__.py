"""A fitted model that leaves EduFair as a file and scores new students."""
