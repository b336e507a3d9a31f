"""See how a support vector machine works."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from svmviz.analysis.bias_variance import bias_variance
    from svmviz.analysis.tuning import tune
    from svmviz.data.reader import read_table
    from svmviz.model.estimator import SVM, SVR, OneClassSVM
    from svmviz.notebook.lab import lab
    from svmviz.notebook.pictures import plot

__all__ = ["SVM", "SVR", "OneClassSVM", "bias_variance", "lab", "plot", "read_table", "tune"]

# Loaded on first use: scikit-learn and the file readers would slow the app's launch.
_HOMES = {
    "SVM": "svmviz.model.estimator",
    "SVR": "svmviz.model.estimator",
    "OneClassSVM": "svmviz.model.estimator",
    "bias_variance": "svmviz.analysis.bias_variance",
    "lab": "svmviz.notebook.lab",
    "plot": "svmviz.notebook.pictures",
    "read_table": "svmviz.data.reader",
    "tune": "svmviz.analysis.tuning",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'svmviz' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
