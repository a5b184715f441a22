"""Methods that change the training data or the encoder."""
