"""One frozen value that says what to train, the way to run it, and its stored forms."""
