import json
from types import SimpleNamespace

import pytest

from svmviz.cli.main import main


@pytest.fixture
def run(capsys):
    """Runs the command in this process. Text is split at spaces; a path is one argument."""

    def call(*parts):
        words = [part.split() if isinstance(part, str) else [str(part)] for part in parts]
        code = main([word for part in words for word in part])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return call


@pytest.fixture
def facts(run):
    def call(*parts):
        done = run(*parts, "--json")
        assert done.code == 0, done.err
        return json.loads(done.out, parse_constant=pytest.fail)

    return call
