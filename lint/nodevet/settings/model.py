"""What one settings file says."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from nodevet.core.findings import Severity
from nodevet.core.records import NamedTuple
from nodevet.core.source import SourceFile
from nodevet.core.values import Value
from nodevet.core.versions import Versions

SEVERITIES = {str(severity): severity for severity in reversed(Severity)}
THRESHOLDS: dict[str, Severity | None] = {**SEVERITIES, "never": None}


class Patterns:
    """Patterns as in `.gitignore`. A malformed one raises ValueError or `re.error`."""

    def __init__(self, patterns: Iterable[str], folder: str = "") -> None:
        from pathspec import GitIgnoreSpec

        lines = (pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns)
        self._matches = cache(GitIgnoreSpec.from_lines(lines).match_file)
        self._prefix = f"{folder}/" if folder else ""

    def __contains__(self, path: str) -> bool:
        return path.startswith(self._prefix) and self._matches(path[len(self._prefix) :])


class Override(NamedTuple):
    paths: Patterns
    versions: Versions
    rules: Mapping[str, Severity | None]  # None: off


class Settings(NamedTuple):
    exclude: Patterns | None = None
    fail_on: Severity | None = Severity.WARNING  # None: never
    versions: Versions = Versions()
    rules: Mapping[str, Severity | None] = {}
    overrides: Sequence[Override] = ()
    advisories: Sequence[Value] = ()  # paths from the settings' folder
    policies: Sequence[Value] = ()  # valid by the schema, with ids of their own
    fail_on_skipped: bool = False
    variables: Mapping[str, str] = {}
    advisory_files: Sequence[SourceFile] = ()

    def excludes(self, path: str) -> bool:
        return self.exclude is not None and path in self.exclude

    def versions_at(self, paths: Sequence[str]) -> Versions:
        versions = self.versions
        for override in self._overrides_at(paths):
            versions = override.versions.falling_back_on(versions)
        return versions

    def severity_at(self, paths: Sequence[str], rule: str, usual: Severity) -> Severity | None:
        severity = self.rules.get(rule, usual)
        for override in self._overrides_at(paths):
            severity = override.rules.get(rule, severity)
        return severity

    def is_off_everywhere(self, rule: str) -> bool:
        is_off = rule in self.rules and self.rules[rule] is None
        return is_off and not any(override.rules.get(rule) for override in self.overrides)

    def _overrides_at(self, paths: Sequence[str]) -> list[Override]:
        """In rising order of weight: a later path, and for one path a later override, wins."""
        return [one for path in paths for one in self.overrides if path in one.paths]
