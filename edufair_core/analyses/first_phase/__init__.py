"""What the encoder of writing or of an activity log did."""
