"""Finds the literals that their function refuses, with which a policy could judge nothing."""

from __future__ import annotations

from collections.abc import Iterator

from nodevet.core import cel
from nodevet.core.wording import quoted
from nodevet.policy.functions import FUNCTIONS, PREDICATES
from nodevet.policy.syntax import calls_in, text_constant, tree_of

# For a function's last argument: a call that tries it, and what it has to be.
_TRIALS = {
    "quantity": ("quantity(it)", "a quantity such as `8Gi` or `500m`"),
    "seconds": ("seconds(it)", "a duration such as `24h` or `1h30m`"),
    "duration": ("duration(it)", "a duration such as `24h` or `1h30m`"),
    "timestamp": ("timestamp(it)", "a time such as `2026-01-31T00:00:00Z`"),
    "atLeast": ("'1.0.0'.atLeast(it)", "a version such as `1.7.27`"),
    "within": ("'1.0.0'.within(it)", "a range such as `>=1.7.27,<2`"),
    "matches": ("''.matches(it)", "a regular expression"),
    "find": ("''.find(it)", "a regular expression"),
    "findAll": ("''.findAll(it)", "a regular expression"),
    "int": ("int(it)", "a whole number"),
    "uint": ("uint(it)", "a whole number without a sign"),
    "double": ("double(it)", "a number"),
    "bool": ("bool(it)", "true or false"),
}


def bad_literals(program: cel.Program) -> Iterator[tuple[int, str]]:
    """Yield the offset of each, and what is wrong."""
    root, offsets = tree_of(program)
    for name, arguments in calls_in(root):
        if name in _TRIALS and (written := text_constant(arguments[-1])) is not None:
            call, wanted = _TRIALS[name]
            try:
                trial = cel.compile_expression(call, ("it",), FUNCTIONS, PREDICATES)
                trial.evaluate({"it": written})
            except cel.CelError:
                offset = offsets.get(arguments[-1].number(2), 0)
                yield offset, f"`{name}` needs {wanted}, which {quoted(written)} is not"
