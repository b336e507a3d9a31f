"""Results as files: pictures, a replay, predictions, a script and a saved model."""
