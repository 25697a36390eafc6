"""Keeps advice that suits one kind of node from harming another with the same user data."""

from collections.abc import Callable
from functools import lru_cache, wraps

from nodevet.api import Finding, Findings, LaunchConfig, Related, Scan, Severity, Span
from nodevet.api.boot import is_given, users_of

_Check = Callable[[LaunchConfig], Findings]


def minding_other_users(at_most: Severity = Severity.ERROR) -> Callable[[_Check], _Check]:
    """Change the remedy, and drop the fix, where the same text is right for another user."""

    def decorate(check: _Check) -> _Check:
        @wraps(check)
        def minding(launch: LaunchConfig) -> Findings:
            for finding in check(launch):
                other = _content_user(check, _cause(finding, launch), launch.deployment.scan)
                yield _shared(finding, launch, other, at_most) if other else finding

        return minding

    return decorate


def _cause(finding: Finding, launch: LaunchConfig) -> Span:
    """A finding about what user data lacks is about the whole of it."""
    if is_given(launch, finding.span) or not launch.boot.payloads:
        return finding.span
    return launch.boot.payloads[0].first_line.span()


@lru_cache(maxsize=64)
def _content_user(check: _Check, cause: Span, scan: Scan) -> LaunchConfig | None:
    for user in users_of(cause, scan):
        if all(_cause(finding, user) != cause for finding in check(user)):
            return user
    return None


def _shared(
    finding: Finding, launch: LaunchConfig, other: LaunchConfig, at_most: Severity
) -> Finding:
    who = "Another deployment of it" if other.label == launch.label else other.label
    return finding._replace(
        help=f"{who} has the same user data and may need it as it is, so give each its "
        f"own. Then, in this one alone: {finding.help[0].lower()}{finding.help[1:]}",
        severity=finding.severity if at_most is Severity.ERROR else at_most,
        related=[*finding.related, Related(other.span, "this has the same user data")],
        fix=None,
    )
