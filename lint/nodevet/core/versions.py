"""The Kubernetes or Karpenter version that a deployment runs."""

from __future__ import annotations

from typing import NamedTuple

from nodevet.core.findings import Severity
from nodevet.core.patterns import regex
from nodevet.core.source import Span
from nodevet.core.values import Node, Scalar

_VERSION = regex(r"v?([0-9]{1,4})\.([0-9]{1,4})(?:\.([0-9]{1,4}))?")


class Version(NamedTuple):
    """Compare `numbers`, as in `version.numbers >= (1, 33)`. The patch number may be missing."""

    numbers: tuple[int, ...]
    inferred_from: Span | None = None  # None: the user gave it, by flag or settings

    @staticmethod
    def parse(written: str, inferred_from: Span | None = None) -> Version | None:
        match = _VERSION.fullmatch(written.strip())
        if match is None:
            return None
        return Version(tuple(int(part) for part in match.groups() if part), inferred_from)

    @staticmethod
    def pinned_by(node: Node) -> Version | None:
        """Infer it from a value in the project. An unquoted `1.30` is not 1.3."""
        return Version.parse(node.text.value, node.span) if isinstance(node, Scalar) else None

    def __str__(self) -> str:
        return ".".join(map(str, self.numbers))

    @property
    def minor(self) -> tuple[int, ...]:
        return self.numbers[:2]

    @property
    def described(self) -> str:
        """The version for a message, with its source if it is our guess."""
        return f"{self} (inferred from {self.inferred_from})" if self.inferred_from else str(self)

    def at_most(self, severity: Severity) -> Severity:
        """Cap a severity that rests on this version: an inferred one never makes an error."""
        return min(severity, Severity.WARNING) if self.inferred_from else severity


class Versions(NamedTuple):
    kubernetes: Version | None = None
    karpenter: Version | None = None

    def falling_back_on(self, other: Versions) -> Versions:
        return Versions(self.kubernetes or other.kubernetes, self.karpenter or other.karpenter)
