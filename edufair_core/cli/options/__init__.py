"""The commands' options, and the study that they make up."""
