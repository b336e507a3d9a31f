"""Speeds beside the peers: `python -m benchmarks`."""
