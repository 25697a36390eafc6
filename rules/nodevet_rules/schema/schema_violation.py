from nodevet.api import Findings, KarpenterObject, Rule, Severity
from nodevet_rules.schema._fixes import finding_of

RULE = Rule("schema-violation", Severity.ERROR, "The API server rejects a Karpenter object")


@RULE.on(KarpenterObject)
def check(subject: KarpenterObject) -> Findings:
    for violation in subject.violations:
        if not violation.is_unknown_field:
            verb = "may be" if violation.is_doubted else "is"
            message = f"{subject.label} {verb} rejected by {violation.judge}: {violation.problem}."
            yield finding_of(subject, violation, message)
