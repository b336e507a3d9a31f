"""Named lines of text, as the commands print them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from svmviz.cli.console import say

Facts = dict[str, Any]
Lines = Iterator[tuple[str, str]]

MOST_LISTED = 12


def show(*parts: Iterable[tuple[str, str]]) -> None:
    """The values of all the parts stand in one column. A name with no value is a plain line."""
    lines = [line for part in parts for line in part]
    width = max(len(name) for name, value in lines if value)
    for name, value in lines:
        say(f"{name:<{width}}  {value}".rstrip())


def plain(*texts: str) -> Lines:
    return ((text, "") for text in texts)


def listed(names: Sequence[str]) -> str:
    more = f", … ({len(names):,} in all)" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more
