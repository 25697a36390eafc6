"""Finds what may address or write a key, and is not evaluated with its object."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import chain

from nodevet.core import fixes
from nodevet.core.fixes import Edit, node_at
from nodevet.core.patterns import regex
from nodevet.core.source import Span
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.expand.chart_layout import is_chart_template
from nodevet.expand.model import Maker
from nodevet.fix.reach.mentions import Mentions
from nodevet.plan.overrides import unchecked_overrides
from nodevet.read.redaction.outline import Outline
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan

_PATCHES = (" patch ", "mutate:")  # of kubectl, and of Kyverno
_PARENT = regex(r"""(?<![\w.$&-])(?!value\b)([\w-]+)["']? *[:=][ {]*$""")
_outline = lru_cache(maxsize=16)(Outline)


class Keys:
    def __init__(self, scan: Scan, mentions: Mentions) -> None:
        self._scan, self._mentions = scan, mentions
        self._paths_to, self._entries = cache(self._find_paths_to), cache(self._find_entries)
        self._filling = cache(self._filler_of)

    def uses(self, owner: KarpenterObject, edits: Iterable[Edit]) -> Iterator[str | None]:
        for edit in edits:
            old, new = _keys_of(edit)
            yield (old and self._addressing(owner, old)) or self._writing(owner, old, new)
            if isinstance(edit, fixes.AddEntry | fixes.MoveEntry):
                yield self._filling(owner.kind, new)

    def _writing(self, owner: KarpenterObject, old: Value | None, new: str) -> str | None:
        """An arm of its template that is not taken may hold the new key already."""
        template = owner.written.get("kind").key_span.path
        is_template = new and owner.document.made_by is not Maker.YAML
        for place in self._unseen(template, _as_key(new)) if is_template else ():
            if not old or old.span.path != template or _column(old.span) == _column(place):
                return f"{place.path}:{place.line} may write {quoted(new)} too"
        return None

    def _addressing(self, owner: KarpenterObject, key: Value) -> str | None:
        project, release = self._scan.project, owner.deployment.expansion
        is_chart = owner.document.made_by is Maker.HELM
        is_value = is_chart and not is_chart_template(project, key.span.path)
        if is_value and (release.incomplete or any(unchecked_overrides(project.index, release))):
            return "values that are out of sight may set the old key"
        about = (owner.kind, *[names.name_of(release.chart or "")] * is_value)
        name, own = key.string or "", _parent_of(key.span)
        above = (one for one in owner.written.walk() if any(a.key is key for a in one.children))
        parents = {None, own, *(one.key.string for one in above if one.key)}

        def may_be_same(place: Span) -> bool:
            """A file of values need not say for which chart it is."""
            if project.holding(about, [place.path]):
                return not own or _parent_of(place) in parents
            return is_value and own is not None and _parent_of(place) == own

        for place in chain(self._paths_to(name), filter(may_be_same, self._entries(name))):
            if (place.path, place.line) != (key.span.path, key.span.line):
                return f"{place.path}:{place.line} may address the old key"
        return None

    def _filler_of(self, kind: str, key: str) -> str | None:
        """What sets a field once, or only if it is missing, gives way to a written default."""
        project = self._scan.project
        patching = project.holding(_PATCHES, project.holding([key], self._mentions.paths))
        naming = project.holding([kind, kind.lower()], patching)
        entries = (place for path in naming for place in self._unseen(path, _as_key(key)))
        place = next(chain(self._paths_to(key), entries), None)
        return place and f"{place.path}:{place.line} may give {quoted(key)} another value"

    def _find_paths_to(self, key: str) -> list[Span]:
        """JSON patches and `yq` name it in a path."""
        as_path = rf"(?<![\w}}])[/.](?:spec|metadata)\b[\w/.\[\]-]*[/.]{re.escape(key)}(?![\w-])"
        paths = self._scan.project.holding([key], self._mentions.paths)
        return [place for path in paths for place in self._unseen(path, as_path)]

    def _find_entries(self, key: str) -> list[Span]:
        """Merge patches and values name it as a key."""
        project, found = self._scan.project, list[Span]()
        for path in project.holding([key], self._mentions.paths):
            is_schema = "CustomResourceDefinition" in project.index.kinds.get(path, ())
            if (project.index.may_hold_yaml(path) or names.is_hcl(path)) and not is_schema:
                found += self._unseen(path, _as_key(key))
        return found

    def _unseen(self, path: str, pattern: str) -> Iterator[Span]:
        code = self._mentions.code(path)
        places = (Span(code, *one.span()) for one in re.finditer(pattern, code.content))
        return (one for one in places if (path, one.line) not in self._evaluated)

    @cached_property
    def _evaluated(self) -> set[tuple[str, int]]:
        """The lines that gave a key of a whole object."""
        roots = (one.written for one in self._scan.objects if not one.patch)
        spans = (node.key_span for root in roots for node in root.walk() if node.key)
        return {(one.path, one.line) for one in spans}


def _column(place: Span) -> int:
    return place.file.position(place.start)[1]


def _parent_of(key: Span) -> str | None:
    """Return the name of the map that a key is in: "" at the top, None if it cannot be told."""
    if _column(key) == 1:
        return ""
    name = _PARENT.search(_outline(key.file.content).surroundings(key.start)[0])
    return name and name[1]


def _as_key(name: str) -> str:
    return rf"""(?<![\w./$-]){re.escape(name)}(?:\)|\\?["'])? *[:=]"""


def _keys_of(edit: Edit) -> tuple[Value | None, str]:
    """Return the key that it takes away, and the name of the one that it writes."""
    match edit:
        case fixes.RenameKey(node, name):
            return node.key, name
        case fixes.AddEntry(_, path, _):
            return None, str(path[-1])
        case fixes.RemoveEntry(root, path):
            return node_at(root, path).key, ""
        case fixes.MoveEntry(root, path, _, new_path, _):
            return node_at(root, path).key, str(new_path[-1])
    return None, ""
