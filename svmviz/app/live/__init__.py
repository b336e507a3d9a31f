"""The live view: blocks built in Python, relayed over a socket and drawn by the browser."""
