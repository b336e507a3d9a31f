"""The hook through which a notebook asks a result for its picture."""

from typing import Any


class Pictured:
    """Only a notebook calls this, so computing still needs nothing of drawing."""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from svmviz.notebook.pictures import displayed

        return displayed(self)
