from itertools import groupby

from nodevet.api import Finding, Findings, LaunchConfig, Rule, Severity, packages
from nodevet.api.wording import listed, quoted

RULE = Rule(
    "unpinned-runtime-install",
    Severity.WARNING,
    "User data installs the container runtime or kubelet without a full version",
)


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    installs = packages.package_effects(launch).installs if launch.user_data else []
    floating = (
        one for one in installs if one.package.floats and one.package.component in packages.RUNTIME
    )
    for step, together in groupby(floating, lambda install: install.step):
        names = listed(dict.fromkeys(quoted(install.package.name) for install in together))
        if step.ignored:
            consequence = "but this image ignores cloud-config's `packages`"
        elif step.protection.frozen:
            consequence = "so it is whichever one the AMI's snapshot of the repository holds"
        else:
            consequence = "so each new node gets whichever one is published that day"
        yield Finding(
            step.text.span(),
            f"{launch.label} installs {names} at boot without a full version, {consequence}.",
            f"Use the AMI's runtime, or give all three version numbers.{launch.edit_warning}",
            Severity.NOTE if step.ignored or step.protection.frozen else Severity.WARNING,
        )
