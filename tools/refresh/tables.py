"""Reading, comparing and writing the tables."""

import csv
import subprocess
from collections import Counter
from pathlib import Path

Row = dict[str, str]


class SourceError(Exception):
    """A checkout does not look as it did, so the code that reads it needs a change."""


def read_table(path: Path) -> tuple[list[str], list[Row]]:
    reader = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    rows = list(reader)
    return list(reader.fieldnames or ()), rows


def write_table(path: Path, columns: list[str], rows: list[Row]) -> None:
    """Cells are never quoted, so that a scan can split only the lines that it needs."""
    for cell in (cell for row in rows for cell in row.values()):
        if not {*cell}.isdisjoint(',"\n'):
            raise SourceError(f"{cell!r} cannot be a cell of {path.name}")
    lines = [",".join(columns), *map(_line, rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def differences(before: list[Row], after: list[Row]) -> list[str]:
    old, new = Counter(map(_line, before)), Counter(map(_line, after))
    return [f"- {line}" for line in old - new] + [f"+ {line}" for line in new - old]


def _line(row: Row) -> str:
    return ",".join(row.values())


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.removeprefix("v").split(".")))


def git(checkout: Path, *arguments: str) -> list[str]:
    return git_text(checkout, *arguments).split()


def git_text(checkout: Path, *arguments: str) -> str:
    command = ["git", "-C", str(checkout), *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
