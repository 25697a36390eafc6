"""Constraints that no schema keyword can state. A schema names them under `x-checks`."""

from collections.abc import Iterator

from nodevet.resolve.validation.checks import classes, crd_rules, general, metadata, names, pools
from nodevet.resolve.validation.checks.context import Check, CheckContext
from nodevet.resolve.validation.violation import Violation
from nodevet.resolve.validation.walk import Walk

# `not-empty` is the function `check_not_empty`.
CHECKS: dict[str, Check] = {
    name.removeprefix("check_").replace("_", "-"): function
    for module in (classes, crd_rules, general, metadata, names, pools)
    for name, function in vars(module).items()
    if name.startswith("check_")
}


def failed_checks(walk: Walk, *, patch: bool) -> Iterator[Violation]:
    """A patch is spared all that a CRD states in CEL."""
    for place, tree in walk.checked:
        for options in tree["x-checks"]:
            check = CHECKS[options["check"]]
            if not patch or check.__module__ == metadata.__name__:
                yield from check(CheckContext(place, tree, options))
