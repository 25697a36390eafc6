"""The Kubernetes or Karpenter version that a deployment runs."""

from __future__ import annotations

from collections.abc import Sequence

from nodevet.core.findings import Severity
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.values import Scalar, Value

_VERSION = regex(r"v?([0-9]{1,4})\.([0-9]{1,4})(?:\.([0-9]{1,4}))?")

_FIXED_MINOR = regex(
    r"(?:~\s*v?(?=[0-9]+\.[0-9])|~>\s*v?(?=[0-9]+\.[0-9]+\.)|\^\s*v?(?=0\.)|v?(?=.*\.[xX*]$))"
    r"([0-9]{1,4})\.([0-9]{1,4})(?:\.[0-9xX*]+)?(?:-[\w.]+)?"
)
_CEILING = regex(
    r"(?:[^|]*[\s,])?<(=?)\s*v?([0-9]{1,4})(?:\.([0-9]{1,4}))?(?:\.([0-9]{1,4}))?(?:-0)?"
)
_ANY_BEFORE_V1 = regex(r"v?0(?:\.[xX*]){1,2}|[~^]0|~>\s*0\.[0-9]+")
_LAST_BEFORE_V1 = (0, 37)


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
    def pinned_by(node: Value) -> Version | None:
        """Infer it from a value in the project. An unquoted `1.30` is not 1.3."""
        return Version.parse(node.text.value, node.span) if isinstance(node, Scalar) else None

    @staticmethod
    def of_chart(node: Value) -> Version | None:
        """Infer Karpenter's from its chart's. Of a range, Helm takes the newest that fits."""
        if not isinstance(node, Scalar):
            return None
        written = node.text.value.strip().removeprefix("=")
        if exact := Version.parse(written, node.span):
            return exact
        minor = _newest_minor_in(written)
        return Version(minor, node.span) if minor else None

    @staticmethod
    def agreed(versions: Sequence[Version | None]) -> Version | None:
        """Return the first, if all are known and have the same numbers."""
        return versions[0] if len({one and one.numbers for one in versions}) == 1 else None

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


def _newest_minor_in(constraint: str) -> tuple[int, int] | None:
    if fixed := _FIXED_MINOR.fullmatch(constraint):
        return int(fixed[1]), int(fixed[2])
    if ceiling := _CEILING.fullmatch(constraint):
        major, minor, patch = (int(part or 0) for part in ceiling.groups()[1:])
        if patch or (ceiling[1] and ceiling[3]):
            return major, minor
        if minor:
            return major, minor - 1
        return _LAST_BEFORE_V1 if major == 1 and not ceiling[1] else None
    return _LAST_BEFORE_V1 if _ANY_BEFORE_V1.fullmatch(constraint) else None


class Versions(NamedTuple):
    kubernetes: Version | None = None
    karpenter: Version | None = None

    def falling_back_on(self, other: Versions) -> Versions:
        return Versions(self.kubernetes or other.kubernetes, self.karpenter or other.karpenter)
