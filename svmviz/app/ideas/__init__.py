"""One module an idea. Each makes a panel, with the words that explain it as `below`."""
