"""Finds what may address or write a key, and is not evaluated with its object."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from nodevet.core import fixes
from nodevet.core.fixes import Edit, node_at
from nodevet.core.source import Span
from nodevet.core.values import Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.expand.chart_layout import is_chart_template
from nodevet.expand.model import Maker
from nodevet.fix.reach.mentions import Mentions
from nodevet.plan.overrides import unchecked_overrides
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.scan import Scan


class Keys:
    def __init__(self, scan: Scan, mentions: Mentions) -> None:
        self._scan, self._mentions = scan, mentions
        self._patching = cache(self._patches_of)

    def uses(self, owner: KarpenterObject, edits: Iterable[Edit]) -> Iterator[str | None]:
        for old, new in map(_keys_of, edits):
            yield (old and self._addressing(owner, old)) or self._writing(owner, old, new)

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
        for place in self._patching(about, key.string or ""):
            if (place.path, place.line) != (key.span.path, key.span.line):
                return f"{place.path}:{place.line} may address the old key"
        return None

    def _patches_of(self, about: tuple[str, ...], key: str) -> list[Span]:
        """JSON patches and `yq` name it in a path; merge patches and values, as a key."""
        project, found = self._scan.project, list[Span]()
        as_path = rf"(?<![\w}}])[/.](?:spec|metadata)\b[\w/.\[\]-]*[/.]{re.escape(key)}(?![\w-])"
        for path in project.holding([key], self._mentions.paths):
            found += self._unseen(path, as_path)
            is_schema = "CustomResourceDefinition" in project.index.kinds.get(path, ())
            is_data = project.index.may_hold_yaml(path) or names.is_hcl(path)
            if is_data and not is_schema and project.holding(about, [path]):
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


def _as_key(name: str) -> str:
    return rf"""(?<![\w./$-]){re.escape(name)}["']? *[:=]"""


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
