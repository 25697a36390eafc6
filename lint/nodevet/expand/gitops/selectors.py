"""Which objects a patch or replacement is meant for. None means that it cannot be told."""

import re
from collections.abc import Iterable

from nodevet.core.go_patterns import has_match
from nodevet.core.values import Mapping, Value
from nodevet.expand.gitops.flaws import Flaw
from nodevet.expand.gitops.resources import Resource, literal
from nodevet.expand.gitops.scalars import as_text

_PLAIN_NAME = re.compile(r"[\w-]*")
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^()]*\))")
_REQUIREMENT = re.compile(
    r"(?P<without>!)?\s*(?P<key>[\w./-]+)"
    r"(?:\s*(?P<sign>==?|!=)\s*(?P<value>[\w.-]*)|\s+(?P<word>in|notin)\s*\((?P<values>[^()]*)\))?"
)


class Selector:
    def __init__(self, written: Value) -> None:
        fields = ("group", "version", "kind", "name", "namespace")
        self.group, self.version, self.kind, self.name, self.namespace = (
            literal(written.get(field)) for field in fields
        )
        self._written = written
        self._labels = literal(written.get("labelSelector"))
        self._annotations = literal(written.get("annotationSelector"))

    @property
    def flaw(self) -> Flaw | None:
        for field in ("group", "version", "kind", "name", "namespace"):
            written = self._written.get(field)
            if written.string and _matches(written.string, "") is None:
                cause = f"the `{field}` of a target is not a regular expression"
                return Flaw(written.span, cause, "Write `.*` for any characters.")
        return None

    def selects(self, resource: Resource) -> bool | None:
        by_identity = self.selects_identity(resource)
        return by_identity is not False and _all([by_identity, self.selects_metadata(resource)])

    def selects_identity(self, resource: Resource) -> bool | None:
        by_kind = _matches(self.kind, resource.kind)
        if resource.document.patch or by_kind is False:
            return False
        ends = (resource.identities[0], resource.identities[-1])
        by_name = _matches(self.name, *(one.name for one in ends))
        by_namespace = _matches(self.namespace, *(one.namespace for one in ends))
        return _all([by_kind, by_name, by_namespace, self._selects_api(resource)])

    def is_source(self, resource: Resource) -> bool:
        """The source of a replacement is named, and not matched."""
        group, _, version = resource.api_version.rpartition("/")
        wanted = (self.name, self.namespace, self.kind, self.group, self.version)
        return any(
            all(one in ("", own) for one, own in zip(wanted, (*known, group, version), strict=True))
            for known in resource.identities
        )

    def is_target(self, resource: Resource) -> bool | None:
        """A replacement looks at each identity. In the last, a blank namespace stays blank."""
        if resource.document.patch:
            return False
        namespace = literal(resource.root.get("metadata", "namespace"))
        identities = (*resource.earlier, resource.identities[-1]._replace(namespace=namespace))
        patterns = (self.name, self.namespace, self.kind)
        answers = {_all(map(_matches, patterns, one)) for one in identities}
        return answers != {False} and _all([True in answers or None, self._selects_api(resource)])

    def _selects_api(self, resource: Resource) -> bool | None:
        group, _, version = resource.api_version.rpartition("/")
        return _all([_matches(self.group, group), _matches(self.version, version)])

    def selects_metadata(self, resource: Resource) -> bool | None:
        metadata = resource.root.get("metadata")
        by_label = _satisfies(self._labels, metadata.get("labels"))
        return _all([by_label, _satisfies(self._annotations, metadata.get("annotations"))])

    def rejects(self, resource: Resource) -> bool:
        names_anything = any((self.group, self.version, self.kind, self.name, self.namespace))
        if names_anything and self.is_target(resource):
            return True
        return bool(self._labels or self._annotations) and bool(self.selects_metadata(resource))


def is_named_by(resource: Resource, patch: Resource) -> bool:
    """Whether a patch without a target is for this object."""
    if resource.document.patch:
        return False
    return patch.identities[0] in resource.identities and resource.api_version == patch.api_version


def _all(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    return False if False in given else None if None in given else True


def _matches(pattern: str, *values: str) -> bool | None:
    if not pattern or pattern in values:
        return True
    if _PLAIN_NAME.fullmatch(pattern):
        return False
    answers = [has_match(f"^(?:{pattern})$", value) for value in values]
    return None if None in answers else any(answers)


def _satisfies(selector: str, labels: Value) -> bool | None:
    if not selector.strip():
        return True
    parts = _COMMA_OUTSIDE_BRACKETS.split(selector)
    return _all(_meets(_REQUIREMENT.fullmatch(part.strip()), labels) for part in parts)


def _meets(requirement: re.Match[str] | None, labels: Value) -> bool | None:
    if requirement is None:
        return None
    label = labels.get(requirement["key"])
    is_set = label.present or (isinstance(labels, Mapping) and requirement["key"] in labels.entries)
    operator = requirement["sign"] or requirement["word"]
    if operator is None:
        return is_set != bool(requirement["without"])
    listed = requirement["values"] or requirement["value"] or ""
    values = [value.strip() for value in listed.split(",")]
    return (is_set and literal(as_text(label)) in values) != (operator in ("!=", "notin"))
