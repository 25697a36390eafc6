from nodevet.api import Finding, Findings, LaunchConfig, Rule, Severity
from nodevet_rules.boot._sharing import minding_other_users

RULE = Rule(
    "missing-unregistered-taint",
    Severity.WARNING,
    "Custom user data starts the kubelet without Karpenter's registration taint",
)

_KEY = "karpenter.sh/unregistered"


@RULE.on(LaunchConfig)
@minding_other_users()
def check(launch: LaunchConfig) -> Findings:
    node_class, boot = launch.node_class, launch.boot
    if node_class is None or node_class.version != "v1" or not launch.is_custom:
        return
    if not boot.bootstraps or boot.kubelet.may_register_taint(_KEY, "NoExecute"):
        return
    how = f"`--register-with-taints={_KEY}:NoExecute` to the kubelet's flags"
    if boot.bottlerocket:
        how = f'`"{_KEY}" = [":NoExecute"]` to `[settings.kubernetes.node-taints]`'
    yield Finding(
        launch.user_data_span,
        f"{launch.label} is of family Custom and starts the kubelet without the taint "
        f"`{_KEY}:NoExecute`, so pods can land on a node before it has its pool's labels and "
        "taints.",
        f"Add {how}.{launch.edit_warning}",
    )
