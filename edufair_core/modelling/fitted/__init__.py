"""Models that were fitted elsewhere: ONNX files, saved models and objects in memory."""
