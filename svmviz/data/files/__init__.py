"""The parts of the file reader: from a format to `TypedColumns`, their roles, and then rows."""
