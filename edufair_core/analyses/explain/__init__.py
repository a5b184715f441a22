"""What a trained model relies on."""
