"""The theme, for the hosts that have no Streamlit to apply it."""

import re
import tomllib
from importlib.resources import files
from typing import Any

MODES = ("light", "dark")


def options() -> dict[str, Any]:
    return tomllib.loads((files("svmviz") / "server" / "config.toml").read_text("utf-8"))["theme"]


def css_variables(mode: str) -> str:
    """Named as Streamlit names them: `textColor` is `--st-text-color`."""
    return " ".join(
        f"--st-{re.sub('(?=[A-Z])', '-', option).lower()}: {colour};"
        for option, colour in options()[mode].items()
    )
