"""The fitted model: prediction, explanation and the saved format."""
