"""The app as plain files, whose Python runs in the visitor's browser."""
