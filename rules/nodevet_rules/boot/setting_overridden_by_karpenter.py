from collections.abc import Iterator

from nodevet.api import Finding, Machine, Related, Rule, Severity, quoted
from nodevet.api.boot import overrides_of

RULE = Rule(
    "setting-overridden-by-karpenter",
    Severity.WARNING,
    "User data sets a kubelet value that Karpenter replaces",
)


@RULE.on(Machine)
def check(machine: Machine) -> Iterator[Finding]:
    node_class = machine.node_class
    if node_class is None or node_class.version != "v1" or machine.misfit:
        return
    for key, name, by in overrides_of(machine):
        if "taints" in name.lower():
            remedy = "Put the taints in the NodePool's `spec.template.spec.taints`."
        elif name == "cgroupDriver":
            remedy = "Remove it: the node always runs with the systemd driver."
        else:
            remedy = "Remove it here, and set it only in the class's `spec.kubelet`."
        yield Finding(
            key.span,
            f"{machine.label} sets {quoted(name)} in its user data, but Karpenter's own value is "
            "applied later, so this one is lost.",
            remedy + machine.edit_warning,
            related=[Related(by.span, "this value wins")] if by else (),
        )
