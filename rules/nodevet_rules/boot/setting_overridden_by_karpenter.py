from nodevet.api import Finding, Findings, LaunchConfig, Related, Rule, Severity
from nodevet.api.boot import overrides_of
from nodevet.api.wording import quoted
from nodevet_rules.boot._sharing import minding_other_users

RULE = Rule(
    "setting-overridden-by-karpenter",
    Severity.WARNING,
    "User data sets a kubelet value that Karpenter replaces",
)


@RULE.on(LaunchConfig)
@minding_other_users(Severity.NOTE)
def check(launch: LaunchConfig) -> Findings:
    node_class = launch.node_class
    if node_class is None or node_class.version != "v1" or launch.mismatch:
        return
    for key, name, by in overrides_of(launch.boot, launch.family, node_class.kubelet):
        if "taints" in name.lower():
            remedy = "Put the taints in the NodePool's `spec.template.spec.taints`."
        elif name == "cgroupDriver":
            remedy = "Remove it: the node always runs with the systemd driver."
        else:
            remedy = "Remove it here, and set it only in the class's `spec.kubelet`."
        yield Finding(
            key.span,
            f"{launch.label} sets {quoted(name)} in its user data, but Karpenter's own value is "
            "applied later, so this one is lost.",
            remedy + launch.edit_warning,
            related=[Related(by.span, "this value wins")] if by else (),
        )
