"""svmviz in a notebook: the live Lab in a cell, and pictures of models and results."""
