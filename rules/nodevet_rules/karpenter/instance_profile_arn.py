from functools import partial

from nodevet.api import Finding, Findings, NodeClass, Rule, Severity, fixes
from nodevet.api.wording import quoted

RULE = Rule("instance-profile-arn", Severity.ERROR, "`instanceProfile` is an ARN, not a name")


@RULE.on(NodeClass)
def check(node_class: NodeClass) -> Findings:
    written = node_class.spec.get("instanceProfile")
    text = written.text
    # Whatever a placeholder further on stands for, the value stays an ARN.
    if text and text.value.startswith("arn:"):
        name = text.value.rpartition("/")[2] if written.known and "/" in text.value else ""
        yield Finding(
            text.span(),
            f"{node_class.label} gives an ARN as its `instanceProfile`, which Karpenter sends to "
            "EC2 as a name, so every launch fails.",
            f"Keep only the name after the last `/`{f': {quoted(name)}' if name else ''}.",
            fix=partial(fixes.Fix, "Keep only the name", [fixes.SetValue(written, name)])
            if name
            else None,
        )
