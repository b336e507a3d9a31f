"""The `svmviz` command."""
