from collections.abc import Iterator
from datetime import date

from nodevet.api import OS, Finding, Image, Launcher, Machine, Rule, Severity, Span, inventory
from nodevet_rules.versions._al2 import lacking_al2, support_ends
from nodevet_rules.versions._remedies import replaces_nodes

RULE = Rule(
    "end-of-life-version", Severity.WARNING, "A node runs a version whose support has ended"
)


_PICK_AN_IMAGE = (Launcher.EKS, Launcher.SELF_MANAGED)


@RULE.on(Machine)
def check_images(machine: Machine) -> Iterator[Finding]:
    group = machine.node_group
    if group and not machine.images and group.os is OS.AL2 and group.launcher in _PICK_AN_IMAGE:
        yield from _al2(machine, None, machine.span)
    for image in machine.images:
        # On a class, al2-end-of-life reports AL2.
        al2 = [*_al2(machine, image, image.text.span())] if group and image.os is OS.AL2 else []
        yield from al2 or _kubernetes(machine, image)


def _today(machine: Machine) -> date:
    return inventory.today_of(machine.deployment.scan)


def _kubernetes(machine: Machine, image: Image) -> Iterator[Finding]:
    if image.minor and (ended := inventory.kubernetes_support_ended(image.minor, _today(machine))):
        minor = ".".join(map(str, image.minor))
        yield Finding(
            image.text.span_of(minor),
            f"{machine.label} selects an AMI for Kubernetes {minor}, whose support on EKS ended "
            f"{ended}, so its nodes get no more fixes.",
            f"Select the AMI for a supported version, the cluster's own.{replaces_nodes(machine)}",
        )


def _al2(machine: Machine, image: Image | None, span: Span) -> Iterator[Finding]:
    remedy = "Move to AL2023 or Bottlerocket, and port the user data. That takes new nodes."
    if lack := lacking_al2(machine, image):
        severity, clause = lack
        yield Finding(span, f"{machine.label} selects Amazon Linux 2, {clause}.", remedy, severity)
    elif _today(machine) > inventory.al2_end():
        message = f"{machine.label} selects Amazon Linux 2, {support_ends(_today(machine))}."
        yield Finding(span, message, remedy)


@RULE.on(Machine)
def check_downloads(machine: Machine) -> Iterator[Finding]:
    """Distributions patch their own packages for longer, so only upstream builds count."""
    change = (
        inventory.package_effects(machine).final().get("containerd") if machine.user_data else None
    )
    if not change or not (build := change.build):
        return
    end = inventory.containerd_end(build.numbers)
    if build.packager is inventory.Packager.UPSTREAM and end and end < _today(machine):
        yield Finding(
            change.span,
            f"{machine.label} downloads containerd {build}, whose branch has had no fixes since "
            f"its support ended on {end}.",
            f"Download a supported branch, or take the AMI's containerd.{machine.edit_warning}",
        )
