"""The templates of one installation, and which of them may give what is asked for."""

from __future__ import annotations

import re
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from nodevet.catalogue import KARPENTER_GROUPS, NODE_OBJECTS, NODES, Kind
from nodevet.core.source import SourceFile
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import writes_node_object
from nodevet.expand.helm.outlines import Definitions, Outline, changes_values, overlap, strings_in
from nodevet.expand.helm.values import Member
from nodevet.expand.targets import Files

_ANYTHING = r"\bb(?:32|64)dec\b"
_COMPUTED_KIND = r"(?m)^kind:[^\n#]*\{\{"


class Page(NamedTuple):
    """A template of one of the installation's charts."""

    name: str  # as Helm has it: `parent/charts/child/templates/pool.yaml`
    file: SourceFile
    member: Member


class Pages:
    def __init__(self, files: Files, top: Member) -> None:
        self._files = files
        self._top = top
        found = [
            Page(f"{base}/{name}", file, member)
            for member, base in ((one, self.base_of(one)) for one in top.walk())
            for name, file in member.chart.templates.items()
            if not member.chart.is_library or is_helper(file)
        ]
        # Helm's order, in which the definitions of a parent replace those of its subcharts.
        self.all = sorted(found, key=lambda one: (one.name.count("/"), one.name), reverse=True)
        self.rendered = [page for page in reversed(self.all) if not is_helper(page.file)]
        self.definitions = files.index.once(_definitions, *(page[:2] for page in self.all))
        self._reach: dict[str, Outline] = {}

    def base_of(self, member: Member) -> str:
        return "/charts/".join((self._top.chart.name, *member.keys))

    def may_give(self, page: Page, kind: Kind) -> bool:
        if self._files.is_exhaustive:
            return True
        parts = [page, *(one for one, _ in self.changing_values_before(page))]
        reaches = [self.reach_of(one) for one in parts]
        texts = [text for reach in reaches for text in reach.texts]
        texts += (self._strings(path)[0] for reach in reaches for path in reach.reads)
        return all(any(_holds(one, text) for text in texts) for one in _patterns(kind))

    def may_read_nodes(self, page: Page) -> bool:
        """What a template gets from `.Files` is not judged by itself."""
        found = self._read_by(page, self.reach_of(page))
        return any(self._files.wants(file.path) for file in found)

    def writes_node_object(self, source: str) -> bool:
        """Whether a stretch of template does, or a definition that it names."""
        return any(map(writes_node_object, self.definitions.reached(source, computed=False).texts))

    def changing_values_before(self, page: Page) -> list[tuple[Page, bool]]:
        """List the templates to run first, each with whether this one may see what it does."""
        found = []
        reads = {*self.reach_of(page).reads}
        for earlier in self._changing_values if reads or self._files.is_exhaustive else ():
            if (earlier.name.count("/"), earlier.name) > (page.name.count("/"), page.name):
                reach = self.reach_of(earlier)
                writes = reach.reads if None in reach.writes else reach.writes
                if matters := overlap((one for one in writes if one is not None), reads):
                    reads |= reach.reads
                if matters or self._files.is_exhaustive:
                    found.append((earlier, matters))
        return found[::-1]

    @cached_property
    def _changing_values(self) -> list[Page]:
        return [page for page in self.rendered if changes_values(page.file.content)]

    def reach_of(self, page: Page) -> Outline:
        """Outline it with its definitions, its files, and the strings that may go to `tpl`."""
        if page.name not in self._reach:
            keys, seen = page.member.keys, set[str]()
            reach = self.definitions.reached(page.file.content, keys)
            while reach.has_tpl or reach.files:
                texts = {file.content for file in self._read_by(page, reach)}
                texts.update(one for path in reach.reads for one in self._strings(path)[1])
                if texts <= seen:
                    break
                more = (self.definitions.reached(text, keys) for text in texts - seen)
                reach, seen = Outline.joined([reach, *more]), seen | texts
            self._reach[page.name] = reach
        return self._reach[page.name]

    def _strings(self, path: tuple[str, ...]) -> tuple[str, list[str]]:
        values = self._top.values.get(*path)
        return strings_in(values) if values.present else ("", [])

    def _read_by(self, page: Page, reach: Outline) -> list[SourceFile]:
        """A file that is refused is listed only once a template asks for it."""
        quiet, starts = Project(self._files.index), tuple(reach.files)
        quiet.reads = self._files.reads
        found = (
            member.chart.read(quiet, name)
            for member in (page.member.walk() if starts else ())
            for name in member.chart.file_names(quiet)
            if name.startswith(starts)
        )
        return list(filter(None, found))


def is_helper(file: SourceFile) -> bool:
    return names.name_of(file.path).startswith("_")


def _definitions(_: Index, *files: tuple[str, SourceFile]) -> Definitions:
    return Definitions(dict(files))


@cache
def _patterns(kind: Kind) -> list[re.Pattern[str]]:
    """What can give such an object matches each."""
    named = rf"\b(?:{'|'.join(map(re.escape, kind.names))})\b"
    if kind is NODES:
        groups = (rf"{re.escape(group)}/(?![a-uw-z])" for group in KARPENTER_GROUPS)
        named = "|".join([*map(re.escape, NODE_OBJECTS.words), *groups])
    patterns = [f"{_COMPUTED_KIND}|{named}"]
    if kind is not NODES and kind.words != kind.names:
        patterns.append("|".join(map(re.escape, kind.words)))
    return [re.compile(f"{one}|{_ANYTHING}") for one in patterns]


@lru_cache(maxsize=16384)
def _holds(pattern: re.Pattern[str], text: str) -> bool:
    return pattern.search(text) is not None
