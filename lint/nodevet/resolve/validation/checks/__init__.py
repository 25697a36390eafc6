"""Constraints that no schema keyword can state. A schema names them under `x-checks`."""

from __future__ import annotations

from collections.abc import Iterator

from nodevet.resolve.validation.checks import classes, crd_rules, general, metadata, names, pools
from nodevet.resolve.validation.checks.context import Check, CheckContext
from nodevet.resolve.validation.violation import Violation
from nodevet.resolve.validation.walk import Walk

CHECKS: dict[str, Check] = {
    **general.CHECKS,
    **names.CHECKS,
    **pools.CHECKS,
    **classes.CHECKS,
    **metadata.CHECKS,
    **crd_rules.CHECKS,
}


def failed_checks(walk: Walk, *, patch: bool) -> Iterator[Violation]:
    """A patch is spared all that a CRD states in CEL."""
    for place, tree in walk.checked:
        for options in tree["x-checks"]:
            name = options["check"]
            if not patch or name in metadata.CHECKS:
                yield from CHECKS[name](CheckContext(place, tree, options))
