"""The templates of one installation, and which of them may give what is asked for."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import repeat
from typing import TypeAlias

from nodevet.catalogue import KARPENTER_GROUPS, NODES, Kind
from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile
from nodevet.core.values import Value
from nodevet.discover.index import Index
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import is_helper, writes_node_object
from nodevet.expand.helm.outlines import (
    Definitions,
    Outline,
    changes_values,
    overlap,
    printable,
    strings_in,
)
from nodevet.expand.helm.values import Member
from nodevet.expand.targets import Files

# Each pattern starts with a literal, which makes the search quick. A text starts with a line end.
_Patterns: TypeAlias = tuple[str, ...]

_ANY_KIND = (r"\nkind:[^\n#]*\{\{", r"\n\{\{-?+ *[^$\s][^\n]*b64dec")
# One that is not written out, so that any name of a kind may end up there.
_UNSPELT_KIND = (r"""kind\b(?!["']?:?\s+["']?\w+["']?\s*(?:[\n,})]|\Z))""",)
_NEXT_OBJECT = (r"(?s)\n---(?:(?!\n---).)*?\nkind:",)
_MUTE = r"\{\{-?\s*(?:/\*|(?:if|else|end|with|range|define)\b|\$\w+ *:?=|`[^`\n]*`(?= *\}))"
# Within an object, an action that starts a line, and is not indented below a key, may print more.
_MAY_END_OBJECT = (rf"\n(?:[ \t]|{_MUTE}.*?\}}\}})*+(?!{_MUTE})\{{\{{(?!.*indent [1-9])",)
_SETS_ON_ROOT = (r'set \$ "',)
_CHANGES_VALUES = (r"set \$?\.Values", r"erge\w* \$?\.Values")
_OTHER_OBJECT = (r"---(?<!----)(?!-)", r"\nkind:")
_MAY_START_OBJECT = (
    r"\A(?!(?s:.*)\nkind:)",
    r"\nkind:.*(?:List\b|\{\{)",
    rf"\A(?:\s|{_MUTE}.*?\}}\}})*+(?!{_MUTE})\{{\{{",
    rf"\n---(?:\s|{_MUTE}.*?\}}\}})*+(?!{_MUTE})\{{\{{",
)


class Page(NamedTuple):
    """A template of one of the installation's charts."""

    name: str  # as Helm has it: `parent/charts/child/templates/pool.yaml`
    file: SourceFile
    member: Member

    @property
    def rank(self) -> tuple[int, str]:
        """Helm starts with the highest, so a parent's definitions replace its subcharts'."""
        return self.name.count("/"), self.name

    @property
    def is_notes(self) -> bool:
        """Helm runs it, and shows the text."""
        return self.name.endswith("NOTES.txt")


class Pages:
    def __init__(self, files: Files, top: Member, given: Value) -> None:
        self._files = files
        self._top = top
        found = [
            Page(f"{base}/{name}", file, member)
            for member, base in ((one, self.base_of(one)) for one in top.walk())
            for name, file in member.chart.templates.items()
            if not member.chart.is_library or is_helper(file)
        ]
        self.all = sorted(found, key=lambda one: one.rank, reverse=True)
        self.rendered = [page for page in reversed(self.all) if not is_helper(page.file)]
        is_whole = not any(one.absent or one.chart.hides_templates for one in top.walk())
        self.definitions = files.index.once(
            _definitions, is_whole, *(page[:2] for page in self.all)
        )
        values = [strings_in(one)[0] for one in (given, *(m.chart.defaults for m in top.walk()))]
        self._values_split_objects = _in(_NEXT_OBJECT, values)
        reads_files = _in(("Files",), [*values, *(page.file.content for page in found)])
        charts = (member.chart for member in top.walk())
        held = (posixpath.join(c.folder, name) for c in charts for name in c.file_names(files))
        self._has_wanted_file = reads_files and any(map(files.wants, held))
        in_helpers = _in(
            _CHANGES_VALUES, (one.file.content for one in self.all if is_helper(one.file))
        )
        self._changing_values = [
            one
            for one in self.rendered
            if changes_values(one.file.content)
            or (
                in_helpers
                and _in(_CHANGES_VALUES, self.definitions.reached(one.file.content).texts)
            )
        ]
        self._reach: dict[str, Outline] = {}
        self._texts: dict[str, frozenset[str]] = {}
        self._strings = cache(lambda path: strings_in(top.values.get(*path)))

    def base_of(self, member: Member) -> str:
        return "/charts/".join((self._top.chart.name, *member.keys))

    def may_give(self, page: Page, kind: Kind) -> bool:
        if page.is_notes:
            return False
        spelt, named, words = _patterns(kind)
        heads = self._heads_of(page)
        is_kind = _in(spelt, heads) or (_in(named, heads) and _in(_UNSPELT_KIND, heads))
        return is_kind and (not words or _in(words, self._texts_of(page)))

    def _heads_of(self, page: Page) -> Iterable[str]:
        """Return the texts in which the kinds of a template's objects may be written."""
        content = page.file.content
        own = {printable(content)}
        if self._values_split_objects or _holds(_MAY_START_OBJECT, content):
            return self._texts_of(page)
        if not _holds(_MAY_END_OBJECT, content):
            return own
        is_open = "---" in content or _in(_OTHER_OBJECT, self._texts_of(page) - own)
        return self._texts_of(page) if is_open else own

    def _texts_of(self, page: Page) -> frozenset[str]:
        if page.name not in self._texts:
            earlier = (one for one, matters in self.changing_values_before(page) if matters)
            reach = Outline.joined([self.reach_of(one) for one in (page, *earlier)])
            self._texts[page.name] = reach.texts.union(self._strings(one)[0] for one in reach.reads)
        return self._texts[page.name]

    def may_read_nodes(self, page: Page) -> bool:
        """What a template gets from `.Files` is not judged by itself."""
        found = self._read_by(page, self.reach_of(page)) if self._has_wanted_file else ()
        return any(self._files.wants(file.path) for file in found)

    def writes_node_object(self, source: str) -> bool:
        """Whether a stretch of template does, or a definition that it names."""
        return any(map(writes_node_object, self.definitions.reached(source, computed=False).texts))

    def changing_values_before(self, page: Page) -> list[tuple[Page, bool]]:
        """List the templates to run first, each with whether this one may see what it does."""
        found = []
        reads = {*self.reach_of(page).reads}
        for earlier in self._changing_values if reads or self._files.is_exhaustive else ():
            if earlier.rank > page.rank:
                reach = self.reach_of(earlier)
                if matters := overlap(reach.writes, reads):
                    reads |= reach.reads
                if matters or self._files.is_exhaustive:
                    found.append((earlier, matters))
        return found[::-1]

    def not_followed_before(self, page: Page) -> list[Page]:
        """List the earlier templates that may change what it reads, although they are not run."""
        followed = {one.name for one, matters in self.changing_values_before(page) if matters}
        earlier = (one for one in self.rendered if one.rank > page.rank)
        return [
            one
            for one in earlier
            if one.name not in followed
            and (self.reach_of(one).changes_maps or _in(_SETS_ON_ROOT, self.reach_of(one).texts))
        ]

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


def _definitions(_: Index, is_whole: bool, *files: tuple[str, SourceFile]) -> Definitions:
    return Definitions(dict(files), is_whole=is_whole)


@cache
def _patterns(kind: Kind) -> tuple[_Patterns, _Patterns, _Patterns]:
    """Return those for an object's head, for the name of its kind, and for its other words."""
    named = tuple(rf"{re.escape(name)}\b(?! [A-Za-z])" for name in kind.names)
    spelt = (*_ANY_KIND, rf"kind\W{{1,12}}(?:{'|'.join(named)})")
    if kind is NODES:  # its `kind` may be damaged
        return (*spelt, *(rf"{group}/(?![a-uw-z])" for group in KARPENTER_GROUPS)), named, ()
    return spelt, named, () if kind.words == kind.names else tuple(map(re.escape, kind.words))


def _in(patterns: _Patterns, texts: Iterable[str]) -> bool:
    return any(_holds(patterns, text) for text in texts)


@lru_cache(maxsize=16384)
def _holds(patterns: _Patterns, text: str) -> bool:
    return any(map(re.search, patterns, repeat(f"\n{text}")))
