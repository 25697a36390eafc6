"""The AMI releases that the bundled tables list, and what each contains."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache, cached_property

from nodevet.core.facts import bundled_json, bundled_text
from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple

_LINES_OF_A_RELEASE = r"([^,\n]+),.*\n(?:\1,.*\n)*+"
_FAMILIES = {"al2": OS.AL2, "al2023": OS.AL2023}


class Row(NamedTuple):
    """The AMIs of one release and Kubernetes minor that have the same packages."""

    os: OS
    minor: str
    variants: tuple[tuple[str | None, str], ...]  # architecture (None: any) and kind
    fips: bool
    cells: dict[str, str]


def sort_key(release: str) -> tuple[int, ...]:
    return tuple(map(int, release.removeprefix("v").split(".")))


class Table:
    """A table's lines by release. A release's lines are split only when it is asked about."""

    def __init__(self, name: str) -> None:
        header, _, body = bundled_text(f"facts/{name}.csv").partition("\n")
        self.is_bottlerocket = name == "bottlerocket"
        self._columns = header.split(",")
        self._lines = {match[1]: match[0] for match in re.finditer(_LINES_OF_A_RELEASE, body)}
        self._complete = bundled_json("facts/lifecycle.json")["every_release_listed"][name]
        self.releases = list(self._lines)  # oldest first

    @cached_property
    def last_with_rows(self) -> str:
        return next(filter(self.has_rows, reversed(self.releases)))

    def has_rows(self, release: str) -> bool:
        return any(self.rows(release))

    def rows(self, release: str) -> Iterator[Row]:
        """Yield nothing for a release that is only known to exist."""
        for line in self._lines.get(release, "").splitlines():
            cells = self._cells(line)
            if cells["kubernetes"]:
                yield _bottlerocket_row(cells) if self.is_bottlerocket else _amazon_row(cells)

    def is_withdrawn(self, release: str) -> bool:
        return bool(self._first(release).get("status"))

    def date_of(self, release: str) -> date | None:
        cells = self._first(release)
        written = cells.get("date") or cells.get("documented") or release.removeprefix("v")
        try:
            return date.fromisoformat(written)
        except ValueError:
            return None

    def denies(self, release: str) -> bool:
        """Whether it is missing from a stretch for which every release is listed."""
        if release in self._lines:
            return False
        first, last = map(sort_key, self._complete)
        return first <= sort_key(release) <= last

    def after(self, release: str) -> list[str]:
        key = sort_key(release)
        return [one for one in self.releases if sort_key(one) > key]

    def _first(self, release: str) -> dict[str, str]:
        lines = self._lines.get(release)
        return self._cells(lines.partition("\n")[0]) if lines else {}

    def _cells(self, line: str) -> dict[str, str]:
        return dict(zip(self._columns, line.split(","), strict=True))  # no cell is quoted


def table_of(os: OS | None) -> Table:
    return _table("bottlerocket" if os is OS.BOTTLEROCKET else "eks-amis")


@cache
def _table(name: str) -> Table:
    return Table(name)


def _amazon_row(cells: dict[str, str]) -> Row:
    written = (one.partition("-") for one in cells["variants"].split())
    variants = tuple(("amd64" if arch == "x86_64" else arch, kind) for arch, _, kind in written)
    return Row(_FAMILIES[cells["family"]], cells["kubernetes"], variants, False, cells)


def _bottlerocket_row(cells: dict[str, str]) -> Row:
    variant = cells["variant"]
    kind = "nvidia" if "-nvidia" in variant else "standard"
    return Row(OS.BOTTLEROCKET, cells["kubernetes"], ((None, kind),), "-fips" in variant, cells)
