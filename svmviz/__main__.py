"""`python -m svmviz` is the `svmviz` command."""

import sys

from svmviz.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
