"""Installed fonts for users' words. Matplotlib's own has no Chinese, and would draw boxes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from matplotlib import font_manager

USUAL = "DejaVu Sans"  # it comes with matplotlib
BOXES = "Last Resort"  # so does this, which has a box for every character


@dataclass(frozen=True)
class Lettering:
    families: list[str]  # each supplies what those before it lack
    missing: set[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        families, missing = [], {char for text in texts for char in text if char.isprintable()}
        for family in _installed():
            if found := _found_in(family, missing):
                families.append(family)
                missing -= found
            if not missing:
                break
        return cls(families or [USUAL], missing)

    def spell(self, text: str) -> str:
        """The text on one line, with the code of each character that cannot be drawn."""
        return "".join(
            char if char.isprintable() and char not in self.missing else f"[U+{ord(char):04X}]"
            for char in " ".join(text.split())
        )

    @property
    def note(self) -> str:
        if not self.missing:
            return ""
        return (
            "No installed font has the characters shown as [U+...]: "
            "install one, such as Noto Sans CJK, or export as HTML."
        )


def _installed() -> Iterator[str]:
    """Plain sans-serif families first."""
    yield USUAL
    names = {font.name for font in font_manager.fontManager.ttflist if BOXES not in font.name}
    yield from sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))


def _found_in(family: str, characters: set[str]) -> set[str]:
    with suppress(OSError, RuntimeError):  # matplotlib's list can outlive a font's file
        path = next(font.fname for font in font_manager.fontManager.ttflist if font.name == family)
        font = font_manager.get_font(path)
        return {char for char in characters if font.get_char_index(ord(char))}
    return set()
