from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Severity, Version
from nodevet.api.boot import bottlerocket
from nodevet.api.wording import listed, quoted
from nodevet_rules.boot._sharing import minding_other_users

RULE = Rule(
    "ignored-bottlerocket-setting", Severity.WARNING, "Karpenter drops a Bottlerocket setting"
)


@RULE.on(LaunchConfig)
@minding_other_users()
def check(launch: LaunchConfig) -> Findings:
    if launch.family is not OS.BOTTLEROCKET or launch.mismatch:
        return
    for toml in launch.boot.bottlerocket:
        for name, value in toml.root.pairs():
            if name.lower() != "settings":
                yield Finding(
                    value.key_span,
                    f"{quoted(name)} stands outside `settings`, so Karpenter drops it.",
                    f"Put it under a `[settings...]` table.{launch.edit_warning}",
                    field=name,
                )
        for name, value in toml.root.get("settings", "kubernetes").pairs():
            if dropped := _why_dropped(name, launch.karpenter):
                who, remedy = dropped
                yield Finding(
                    value.key_span,
                    f"{who} drops {quoted(f'settings.kubernetes.{name}')}, so nodes never get it.",
                    remedy + launch.edit_warning,
                    field=f"settings.kubernetes.{name}",
                )
        for field in bottlerocket.dropped_fields(toml.root.get("settings", "kubernetes")):
            yield Finding(
                field.node.key_span,
                f"Karpenter drops {quoted(field.dotted)}, so nodes never get it.",
                f"Use one of {listed(map(quoted, field.siblings), 'or')}.{launch.edit_warning}",
                field=field.dotted,
            )


def _why_dropped(name: str, karpenter: Version | None) -> tuple[str, str] | None:
    """Return who drops it, and the remedy."""
    if bottlerocket.is_kept(name):
        if karpenter and bottlerocket.is_newer_than(karpenter, name):
            remedy = "Upgrade Karpenter, or use `amiFamily: Custom`."
            return f"Karpenter {karpenter.described}", remedy
        return None
    known = bottlerocket.kubernetes_names()
    near = None if name in known else bottlerocket.near_miss(name, known)
    remedy = f"Did you mean `{near}`?" if near else "Remove it, or use `amiFamily: Custom`."
    return "Karpenter", remedy
