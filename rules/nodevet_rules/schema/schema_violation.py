from collections.abc import Iterator
from functools import partial

from nodevet.api import Finding, KarpenterObject, Rule, Severity
from nodevet_rules.schema._fixes import fix_of

RULE = Rule("schema-violation", Severity.ERROR, "The API server rejects a Karpenter object")


@RULE.on(KarpenterObject)
def check(subject: KarpenterObject) -> Iterator[Finding]:
    for violation in subject.violations:
        if not violation.is_unknown_field:
            verb = "may be" if violation.severity is Severity.NOTE else "is"
            message = f"{subject.label} {verb} rejected by {violation.judge}: {violation.problem}."
            fix = partial(fix_of, subject, violation)
            yield Finding(
                violation.span,
                message,
                violation.help,
                violation.severity,
                violation.related,
                fix=fix,
                sole_cause=violation.sole_cause,
            )
