"""The parts of the file reader: each format becomes a `Sheet`, and a sheet a `Table`."""
