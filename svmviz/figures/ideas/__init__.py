"""The pictures on the Ideas page."""
