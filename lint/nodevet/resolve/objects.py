"""What all Karpenter objects have in common."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from nodevet.core.fixes import Path
from nodevet.core.patterns import regex
from nodevet.core.source import Related, Span
from nodevet.core.trees import opened
from nodevet.core.values import Mapping, Value
from nodevet.core.wording import quoted
from nodevet.expand.model import Document, Maker
from nodevet.resolve.blanks import with_blanks_resolved

if TYPE_CHECKING:
    from nodevet.resolve.deployment import Deployment
    from nodevet.resolve.validation.violation import Violation

# A whole word of a path, also in `nodePoolPatch.yaml`.
PATCH_WORD = regex(r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:patch(?:es)?|overlays?)(?![a-z])")


def is_named_patch(path: str) -> bool:
    """Whether a path says `patch`, and not just `overlay`, which holds whole objects too."""
    return any(word.lower().startswith("patch") for word in PATCH_WORD.findall(path))


class KarpenterObject:
    """An object of one of Karpenter's API groups, whatever its kind."""

    def __init__(self, document: Document, deployment: Deployment) -> None:
        self.document = document
        self.deployment = deployment
        self.kind = document.kind
        self.group = document.group
        self.version = document.version  # `v1`; None if it is a placeholder
        self.written = with_blanks_resolved(document.root)  # what a schema judges
        self.name = self.written.get("metadata", "name").string
        self.kubernetes, self.karpenter = deployment.versions_at(self.span.path)

    @cached_property
    def root(self) -> Value:
        """The object, in which nothing is absent if it is only a fragment."""
        return opened(self.written) if self.fragment or self.patch else self.written

    @cached_property
    def spec(self) -> Value:
        return self.root.get("spec")

    @cached_property
    def span(self) -> Span:
        name = self.written.get("metadata", "name")
        return (name if name.present else self.written.get("kind")).span

    @cached_property
    def label(self) -> str:
        """What messages call it. It can open a sentence."""
        if self.document.label:
            return self.document.label
        name = self.written.get("metadata", "name").text
        kind = self.kind or "object"
        return f"{self.kind or 'Object'} {quoted(name.value)}" if name else f"This {kind}"

    @cached_property
    def fragment(self) -> bool:
        """Whether it lacks a field without which it cannot be the whole object."""
        return self.document.inferred or any(part.absent for part in self._essentials())

    @cached_property
    def patch(self) -> bool:
        """Whether it is meant to be merged into another, and so is spared `required` and CEL."""
        if self.document.patch is not None:
            return self.document.patch
        if not self.fragment:
            return "$patch" in getattr(self.written, "entries", ())
        if any(isinstance(n, Mapping) and "$patch" in n.entries for n in self.written.walk()):
            return True
        return bool(PATCH_WORD.search(self.span.path)) or self._sets_only_details()

    @cached_property
    def violations(self) -> list[Violation]:
        """Why the API server would refuse it."""
        from nodevet.resolve.validation.verdict import violations_of  # loads the validator

        return violations_of(self)

    @property
    def is_rendered(self) -> bool:
        """Whether a template decides its shape, so that a fix can edit only its words."""
        return self.document.made_by is Maker.HELM or self.document.conditional

    def places(self, role: str) -> list[Related]:
        """Where it is written and shaped, for a finding elsewhere that rests on it."""
        head = self.written.get("kind").key_span
        spans = [self.span] if head.path == self.span.path else [self.span, head]
        return [*(Related(span, role) for span in spans), *self.document.shaped_by]

    def may_be_given(self, path: Path) -> bool:
        """Whether a fix may write a default here, without overruling what the user meant."""
        return not (self.is_rendered or any(one.may_be_meant_for(path) for one in self.violations))

    def _essentials(self) -> list[Value]:
        return []

    def _hallmarks(self) -> list[Value]:
        """The fields of which even a faulty whole object has at least one."""
        return self._essentials()

    def _sets_only_details(self) -> bool:
        spec = self.written.get("spec")  # without one, a test may assert a status
        values = (spec if spec.present else self.written.get("status")).walk()
        sets_a_value = any(not isinstance(node, Mapping) and node.present for node in values)
        return sets_a_value and all(part.absent for part in self._hallmarks())
