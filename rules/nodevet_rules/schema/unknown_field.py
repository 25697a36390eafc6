from nodevet.api import Findings, KarpenterObject, Rule, Severity
from nodevet_rules.schema._fixes import finding_of

RULE = Rule("unknown-field", Severity.ERROR, "A Karpenter object sets a field that its API lacks")


@RULE.on(KarpenterObject)
def check(subject: KarpenterObject) -> Findings:
    for violation in subject.violations:
        if not violation.is_unknown_field:
            continue
        opening = f"{subject.label} sets {violation.problem}"
        if violation.is_doubted:
            doubt = f"as far as this nodevet knows; {violation.judge} may have added it"
            message = f"{opening} {doubt}."
            help = "To be sure, pass that release's CRDs with `--crd`."
            help = f"{violation.help} {help}" if violation.is_slip else help
            yield finding_of(subject, violation, message)._replace(help=help)
        else:
            message = f"{opening}, so {violation.judge} rejects the object or drops the field."
            yield finding_of(subject, violation, message)
