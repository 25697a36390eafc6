"""Which rules run, and how severe their findings are. Flags beat settings."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cached_property

from nodevet.check.registry import AREAS, unknown_rule
from nodevet.check.results import Hit
from nodevet.check.subjects import builder_of, owner_of
from nodevet.core.errors import RunError
from nodevet.core.findings import Severity
from nodevet.core.rules import Rule
from nodevet.discover.names import STDIN_PATH
from nodevet.engine.workspace import Workspace
from nodevet.settings.model import Settings


class Selection:
    def __init__(
        self, workspace: Workspace, select: Sequence[str] = (), ignore: Sequence[str] = ()
    ) -> None:
        self._workspace = workspace
        self._settings = workspace.settings
        self._named, self._ignored = frozenset(select), frozenset(ignore)
        if select or ignore or self._settings.policies:  # a fault in these ends every run
            known = [*workspace.rule_ids, *AREAS]
            for name in (one for one in (*select, *ignore) if one not in known):
                raise RunError(unknown_rule(name, known))

    @cached_property
    def rules(self) -> list[Rule]:
        """They are loaded only if there is something to judge."""
        select, ignore, settings = self._named, self._ignored, self._workspace.settings
        return [
            rule
            for rule in self._workspace.rules.values()
            if (not select or rule.id in select or rule.package in select)
            and rule.id not in ignore
            and (rule.package not in ignore or rule.id in select)
            and (rule.id in select or not settings.is_off_everywhere(rule.id))
        ]

    def graded_by(self, settings: Settings) -> Selection:
        """Return the same rules, with the severities of other settings."""
        other = copy(self)
        other._settings = settings
        return other

    def applies(self, rule: str, path: str) -> bool:
        is_run = any(one.id == rule for one in self.rules)
        return is_run and self._severity([path], rule, Severity.NOTE) is not None

    def graded(self, hit: Hit) -> Hit | None:
        """Return it with the severity that the settings give it; None if it is not wanted."""
        path = hit.finding.span.path
        if path != STDIN_PATH and self._settings.excludes(path):
            return None
        paths = [path]
        if self._settings.overrides:
            around = (owner_of(hit.subject), builder_of(hit.subject))
            paths += (one.span.path for one in around if one)
        severity = self._severity(paths, hit.rule.id, hit.severity)
        return None if severity is None else hit._replace(severity=severity)

    def _severity(self, paths: Sequence[str], rule: str, usual: Severity) -> Severity | None:
        severity = self._settings.severity_at(paths, rule, usual)
        return usual if severity is None and rule in self._named else severity
