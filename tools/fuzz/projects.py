"""Small projects in one text each: every file follows a line `-- path --`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from nodevet.check.registry import built_in_rules, page_of

Files = dict[str, str]

SEEDS = Path(__file__).with_name("seeds")

_FILE_MARK = re.compile(r"^-- (\.?\w[\w@.-]{0,80}(?:/\.?\w[\w@.-]{0,80}){0,9}) --\n", re.MULTILINE)
_EXAMPLE = re.compile(r"^```\w* file=(\S+).*\n((?:.*\n)*?)```$", re.MULTILINE)


def unpacked(text: str) -> Files:
    _, *parts = _FILE_MARK.split(text)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def packed(files: Files) -> str:
    whole_lines = {path: text.removesuffix("\n") for path, text in files.items()}
    return "".join(f"-- {path} --\n{text}\n" for path, text in whole_lines.items())


def read_project(path: Path) -> Files:
    return unpacked(path.read_bytes().decode(errors="replace"))


def seed_projects(more: Iterable[Path] = ()) -> Iterator[Files]:
    """Yield our own seeds, those below the given folders, and the rule pages' bad examples."""
    for folder in (SEEDS, *more):
        yield from (read_project(path) for path in sorted(folder.rglob("*")) if path.is_file())
    for rule in built_in_rules().values():
        yield dict(_EXAMPLE.findall(page_of(rule).partition("\n## Good\n")[0]))
