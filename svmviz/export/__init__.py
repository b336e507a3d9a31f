"""Results as files: pictures, a replay, predictions and a script."""
