"""Which rules run, how severe their findings are, and what fails the run. Flags beat settings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property

from nodevet.check.registry import AREAS, built_in_rules, unknown_rule
from nodevet.check.results import Hit
from nodevet.check.subjects import builder_of, owner_of
from nodevet.core.diagnostics import Skipped
from nodevet.core.errors import RunError
from nodevet.core.findings import Severity
from nodevet.core.rules import Rule
from nodevet.discover.names import STDIN_PATH
from nodevet.engine.own_rules import own_rules, restricted
from nodevet.engine.workspace import Workspace
from nodevet.plan.plan import Plan
from nodevet.resolve.deployment import Deployment
from nodevet.settings.model import THRESHOLDS, Settings
from nodevet.settings.tree import SettingsTree


class Selection:
    def __init__(
        self,
        workspace: Workspace,
        select: Sequence[str] = (),
        ignore: Sequence[str] = (),
        fail_on: str | None = None,
        fail_on_skipped: bool | None = None,
    ) -> None:
        self._tree = self._today = workspace.settings
        self._named, self._ignored = frozenset(select), frozenset(ignore)
        self._runs_all = not select
        self._fail_on = fail_on
        self._fail_on_skipped = False if fail_on == "never" else None
        if fail_on_skipped is not None:
            self._fail_on_skipped = fail_on_skipped
        if select or ignore or any(one.policies for one in self._tree):  # a fault ends every run
            known = [*workspace.rules, *AREAS]
            for name in (one for one in (*select, *ignore) if one not in known):
                raise RunError(unknown_rule(name, known))

    @cached_property
    def rules(self) -> list[Rule]:
        """They are loaded only if there is something to judge."""
        select, ignore = self._named, self._ignored
        return [
            rule if rule.id in select else self._where_on(rule)
            for rule in (built_in_rules() | own_rules(self._tree)).values()
            if (self._runs_all or rule.id in select or rule.package in select)
            and rule.id not in ignore
            and (rule.package not in ignore or rule.id in select)
            and (rule.id in select or not all(s.is_off_everywhere(rule.id) for s in self._today))
        ]

    @property
    def thresholds(self) -> set[Severity | None]:
        """All that hold somewhere in the project."""
        return set(map(self._threshold, self._tree))

    @property
    def flags(self) -> dict[str, list[str]]:
        return {"select": sorted(self._named), "ignore": sorted(self._ignored)}

    def graded_by(self, settings: SettingsTree) -> Selection:
        """Return the same rules, with the severities of other settings."""
        other = copy(self)
        other._tree = settings
        vars(other).pop("rules", None)
        return other

    def widened(self, settings: SettingsTree) -> Selection:
        """Return it under other settings, and with the rules that flags leave out."""
        other = self.graded_by(settings)
        other._runs_all, other._ignored = True, frozenset()
        return other

    def applies(self, rule: str, path: str) -> bool:
        settings = self._tree.at(path)
        is_run = any(one.id == rule for one in self.rules) and (
            rule in built_in_rules()
            or any(one.get("id").string == rule for one in settings.policies)
        )
        return is_run and self._severity(settings, [path], rule, Severity.NOTE) is not None

    def graded(self, hit: Hit, plan: Plan) -> Hit | None:
        """Return it with the severity that its settings give it; None if it is not wanted."""
        path = hit.finding.span.path
        if path != STDIN_PATH and self._tree.excludes(path):
            return None
        gravest, fails = None, False
        for settings in self._governing(hit, plan):
            paths = [path]
            if settings.overrides:
                around = (owner_of(hit.subject), builder_of(hit.subject))
                paths += (one.span.path for one in around if one)
            if severity := self._severity(settings, paths, hit.rule.id, hit.severity):
                threshold = self._threshold(settings)
                gravest = max(severity, gravest or severity)
                fails = fails or (threshold is not None and severity >= threshold)
        return None if gravest is None else hit._replace(severity=gravest, fails=fails)

    def failing(self, skips: Iterable[Skipped], plan: Plan) -> list[Skipped]:
        """Return those that fail the run."""
        if self._fail_on_skipped is not None:
            return list(skips) if self._fail_on_skipped else []

        def fails(path: str) -> bool:
            around = self._around(path + "/" * (path not in plan.files.index.listed), plan)
            return any(settings.fail_on_skipped for settings in around)

        return [one for one in skips if fails(one.path)]

    def _governing(self, hit: Hit, plan: Plan) -> Iterable[Settings]:
        if self._tree.is_uniform:
            return self._tree
        deployment = getattr(hit.subject, "deployment", hit.subject)
        if isinstance(deployment, Deployment):
            return [self._tree.at(*deployment.anchors)]
        named = [self._tree.at(*anchors) for anchors in hit.finding.anchors]
        return named or self._around(hit.finding.span.path, plan)

    def _around(self, path: str, plan: Plan) -> Iterable[Settings]:
        if self._tree.is_uniform:
            return self._tree
        return [self._tree.at(*anchors) for anchors in plan.anchors_around(path)]

    def _where_on(self, rule: Rule) -> Rule:
        """Keep it from what its settings spare, of which it might list parts as skipped."""
        tree = self._tree
        off = {home for home, one in tree.by_folder.items() if one.is_off_everywhere(rule.id)}
        if tree.is_uniform or not off:
            return rule

        def applies(deployment: Deployment, subject: object) -> bool:
            # Ignore comments in a base under other settings must still be seen to have a use.
            owner = owner_of(subject) or deployment
            return not off >= {tree.home_of(*deployment.anchors), tree.home_of(owner.span.path)}

        return restricted(rule, applies)

    def _threshold(self, settings: Settings) -> Severity | None:
        return settings.fail_on if self._fail_on is None else THRESHOLDS[self._fail_on]

    def _severity(
        self, settings: Settings, paths: Sequence[str], rule: str, usual: Severity
    ) -> Severity | None:
        severity = settings.severity_at(paths, rule, usual)
        return usual if severity is None and rule in self._named else severity
