from functools import partial

from nodevet.api import Finding, Findings, NodeClass, Rule, Severity, fixes
from nodevet.api.wording import quoted

RULE = Rule("instance-profile-arn", Severity.ERROR, "`instanceProfile` is an ARN, not a name")

_FOR_A_ROLE = "This is a role. Give the name of an instance profile, or the role's name as `role`."


@RULE.on(NodeClass)
def check(node_class: NodeClass) -> Findings:
    written = node_class.spec.get("instanceProfile")
    text = written.text
    # Whatever a placeholder further on stands for, the value stays an ARN.
    if text and text.value.startswith("arn:"):
        is_of_role = ":role/" in text.value
        is_clear = written.known and ":instance-profile/" in text.value
        name = text.value.rpartition("/")[2] if is_clear else ""
        remedy = f"Keep only the name after the last `/`{f': {quoted(name)}' if name else ''}."
        yield Finding(
            text.span(),
            f"{node_class.label} gives an ARN as its `instanceProfile`, which Karpenter sends to "
            "EC2 as a name, so every launch fails.",
            _FOR_A_ROLE if is_of_role else remedy,
            fix=partial(fixes.Fix, "Keep only the name", [fixes.SetValue(written, name)])
            if name
            else None,
        )
