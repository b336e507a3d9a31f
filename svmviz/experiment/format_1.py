"""Links, saved experiments and lessons of format 1, restated in format 2 as they are read.

A stored form leaves out values at their defaults, so the defaults that have changed are spelled
out. Nothing outside this file knows what they were.
"""

from collections.abc import Mapping

VERSION = "1"
DEFAULTS = {
    "trainer": "descent",
    "sigma": "0.5",
    "rival.sigma": "0.5",
    "grid": "wide",
    "scoring": "accuracy",
}
# A file gave its numeric columns alone, which `features` counted, and only their complete rows.
# Its label was always read as classes.
FILE_DEFAULTS = {"plain": "1", "gaps": "drop", "task": "classes"}


def upgraded(fields: Mapping[str, str]) -> dict[str, str]:
    return {**DEFAULTS, **(FILE_DEFAULTS if "file" in fields else {}), **fields, "v": "2"}


def upgraded_changes(changes: Mapping[str, str]) -> dict[str, str]:
    """A lesson's address undid a setting by leaving it empty; format 2 writes the value."""
    return {name: value or DEFAULTS.get(name, "") for name, value in changes.items()}
