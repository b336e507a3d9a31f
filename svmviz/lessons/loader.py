"""Reading lesson files: the built-in course, then a teacher's own."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from svmviz.errors import UserError
from svmviz.experiment import migrations
from svmviz.experiment.course_data import offer_file, with_course_data
from svmviz.experiment.definition import SOURCES
from svmviz.experiment.edits import Edits
from svmviz.experiment.link import DEFAULT, FIELD_NAMES, PREFIXES, from_fields, to_fields
from svmviz.lessons.claims import Claim
from svmviz.lessons.facts import FACTS, PLACEHOLDER, check_reference
from svmviz.lessons.lesson import CONTROLS, PARTS, PICTURES, SIGNS, TOOLS, Lesson, Step
from svmviz.model.spec import specs

COURSE = Path(__file__).with_name("course")
FOLDER_VARIABLE = "SVMVIZ_LESSONS"
OWN_SECTION = "More lessons"
LINK_FIELDS = {"v", "features", "classes", *vars(Edits())} | {
    prefix + name
    for part, prefix in PREFIXES.items()
    for name in (*specs(getattr(DEFAULT, part)), *FIELD_NAMES.values())
}
# Where a line must not break: within "C = 1", "x − ℓ" or "Σ α y".
_SYMBOL = r"[^\W\daAI]"  # a letter that is no word
SPACE_IN_FORMULA = re.compile(rf" (?=[=−] )|(?<= [=−]) |(?<=\b{_SYMBOL}) (?={_SYMBOL}\b)")

# Each key's type, and its default if it may be left out.
LESSON_KEYS = {
    "title": (str, None),
    "about": (str, ""),
    "section": (str, ""),
    "steps": (list, None),
}
STEP_KEYS: dict[str, tuple[type, Any]] = {
    "title": (str, None),
    "text": (str, ""),
    "predict": (str, None),
    "try": (str, ""),
    "answer": (str, None),
    "show": (str, "model"),
    "before": (str, None),
    "after": (str, ""),
    "controls": (list, []),
    "tool": (str, "explore"),
    "hide": (list, []),
    "watch": (list, []),
    "claims": (list, []),
}


Edition = tuple[tuple[str, int, int], ...]  # each of a teacher's files, with its time and size


@dataclass(frozen=True)
class Catalogue:
    edition: Edition  # the rest depends on nothing else, so this stands for it in a cache's key
    lessons: dict[str, Lesson] = field(default_factory=dict)  # by the stem of the file's name
    faults: list[str] = field(default_factory=list)


def catalogue(own_folders: Sequence[Path] | None = None) -> Catalogue:
    """As the files stand now. A teacher's file replaces a built-in one of the same name.

    Reading a lesson also puts the data files that it names among the built-in data sets.
    """
    if own_folders is None and (own := os.environ.get(FOLDER_VARIABLE)):
        if not os.path.isdir(own):
            return replace(catalogue(()), faults=[f"{FOLDER_VARIABLE} does not name a folder."])
        own_folders = [Path(own)]
    folders = tuple(own_folders or ())
    return _catalogue(folders, tuple(chain.from_iterable(map(_stamps, folders))))


def _stamps(folder: Path) -> Iterator[tuple[str, int, int]]:
    for path in sorted(folder.glob("*")):
        with suppress(OSError):  # an editor has just moved it
            status = path.stat()
            yield path.name, status.st_mtime_ns, status.st_size


@lru_cache(1)
def _catalogue(own_folders: tuple[Path, ...], edition: Edition) -> Catalogue:
    found = Catalogue(edition)
    for path in (path for folder in (COURSE, *own_folders) for path in lesson_files(folder)):
        try:
            lesson = _built_in(path) if path.parent == COURSE else _read(path)
            replaced = found.lessons.get(path.stem)
            section = lesson.section or (replaced.section if replaced else OWN_SECTION)
            found.lessons[path.stem] = replace(lesson, section=section)
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            found.faults.append(f"The lesson {path.name} cannot be read. {cause}")
    sections = [lesson.section for lesson in found.lessons.values()]
    by_section = sorted(found.lessons.items(), key=lambda named: sections.index(named[1].section))
    return replace(found, lessons=dict(by_section))


def lesson_files(folder: Path) -> list[Path]:
    """By name, with numbers in their own order: 10 comes after 9."""

    def padded(path: Path) -> str:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.name)

    return sorted(folder.glob("*.toml"), key=padded)


def _read(path: Path) -> Lesson:
    return parse_lesson(path.read_text("utf-8-sig"), path.parent)


_built_in = cache(_read)


def parse_lesson(source: str, folder: Path | None = None) -> Lesson:
    """`folder` is where its data files lie."""
    table = _checked(tomllib.loads(source), LESSON_KEYS)
    steps = []
    for number, step in enumerate(table["steps"], 1):
        try:
            steps.append(_step(_checked(step, STEP_KEYS), folder))
        except ValueError as error:
            raise UserError(f"Step {number}: {error}") from None
    if not steps:
        raise UserError("It has no steps.")
    return Lesson(table["title"], table["about"], table["section"], tuple(steps))


def _checked(table: Any, keys: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UserError("Each step must stand under its own [[steps]].")
    _known("key", table, keys)
    for name, (kind, default) in keys.items():
        if name not in table and default is None:
            raise UserError(f"{name} is missing.")
        if not isinstance(table.setdefault(name, default), kind):
            raise UserError(f"{name} must be {'a list' if kind is list else 'text in quotes'}.")
    return table


def _known(kind: str, names: Collection[Any], known: Collection[str]) -> tuple[str, ...]:
    for name in names:
        if str(name) not in known:
            raise UserError(f"There is no {kind} {name!r}. Choose from {', '.join(sorted(known))}.")
    return tuple(names)


def _step(table: dict[str, Any], folder: Path | None) -> Step:
    before = _fields(table["before"], {"v": migrations.OLDEST}, folder)  # which needed no `v`
    table = migrations.upgraded_step(table, before, _fields(table["after"], before, folder))
    return Step(
        title=table["title"],
        text=_prose(table["text"]),
        predict=_prose(table["predict"]),
        task=_prose(table["try"]),
        answer=_prose(table["answer"]),
        show=_known("picture", [table["show"]], PICTURES)[0],
        before=from_fields(before),
        after=from_fields(_fields(table["after"], before, folder)),
        controls=tuple(dict.fromkeys(_known("control", table["controls"], CONTROLS))),
        tool=_known("tool", [table["tool"]], TOOLS)[0],
        hide=_known("sign", table["hide"], SIGNS + PARTS),
        watch=_known("fact", table["watch"], FACTS),
        claims=tuple(Claim.parse(str(claim)) for claim in table["claims"]),
    )


def _prose(words: str) -> str:
    for reference in PLACEHOLDER.findall(words):
        check_reference(reference)
    return SPACE_IN_FORMULA.sub("\N{NO-BREAK SPACE}", " ".join(words.split()))


def _fields(link: str, base: dict[str, str], folder: Path | None) -> dict[str, str]:
    """A pasted address, which has a `v`, is a whole experiment. Other fields change `base`."""
    fields = dict(parse_qsl(link.strip().rpartition("?")[2], keep_blank_values=True))
    if "file" in fields:
        fields = to_fields(with_course_data(from_fields(fields | {"source": "file"}), folder))
    elif folder and "." in (name := fields.get("source", "")):
        if name in os.listdir(folder):  # and so not a path that leads elsewhere
            offer_file(folder / name)
        elif name not in SOURCES:
            raise UserError(f"There is no file called {name!r} beside the lesson.")
    _known("link field", fields, LINK_FIELDS)
    merged = fields if "v" in fields else base | fields
    return {name: value for name, value in merged.items() if value}  # empty means the default
