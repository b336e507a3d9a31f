"""Built-in sets, file readers, the split and scaling."""
