from collections.abc import Iterator

from nodevet.api import Finding, Machine, Related, Rule, Severity, inventory
from nodevet_rules.versions._advisories import described, fixes, severity_of

RULE = Rule(
    "known-bad-package",
    Severity.ERROR,
    "User data installs a version that has known faults",
    joint=True,
)


@RULE.on(Machine)
def check(machine: Machine) -> Iterator[Finding]:
    if not machine.user_data:
        return
    for install, build, hits, kubernetes in inventory.Inventory(machine).packages:
        if not hits:
            continue
        severity = kubernetes.at_most(severity_of(hits)) if kubernetes else severity_of(hits)
        on = f" on Kubernetes {kubernetes.described}" if kubernetes else ""
        related = inventory.triggering_workloads(machine.deployment, (hit.advisory for hit in hits))
        if not install.span.contains(version := install.word.span_of(build.dotted)):
            related.insert(0, Related(version, "the version is set here"))
        yield Finding(
            install.span,
            f"{machine.label} installs {install.package.name} {build} at boot, which{on} "
            f"{described(hits, versions=False)}",
            f"Install a fixed version, or take the AMI's own.{machine.edit_warning} {fixes(hits)}",
            severity,
            related,
            advisories=[hit.advisory.id for hit in hits],
        )
