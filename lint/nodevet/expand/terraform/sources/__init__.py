"""What resources and well-known modules mean for nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import IntEnum, auto
from typing import TypeAlias

from nodevet.core.versions import Version
from nodevet.core.wording import quoted
from nodevet.expand.terraform.modules import Instance
from nodevet.expand.terraform.sources import hosts, images, manifests, releases
from nodevet.expand.terraform.sources.calls import ModuleCall, call_of
from nodevet.expand.terraform.sources.eks_module import eks_module_groups
from nodevet.expand.terraform.sources.ledger import Found, Ledger
from nodevet.expand.terraform.sources.script_modules import script_module_groups
from nodevet.read.hcl import Block

Reader: TypeAlias = Callable[[Instance, Ledger], Iterable[Found]]


class Stage(IntEnum):
    """Users come before what they use, which then is not judged by itself."""

    USERS = auto()
    OTHER_HOSTS = auto()
    LOOKUPS = auto()


def reader_for(block: Block) -> list[tuple[Stage, Reader]]:
    """Return how to read a resource, a data source or the call of a remote module, if at all."""
    if block.kind == "module":
        return [(Stage.USERS, lambda instance, ledger: read_call(call_of(instance), ledger))]
    if block.kind == "data" and block.labels[0] in images.LOOKUPS:
        return [(Stage.LOOKUPS, images.unused_lookup)]
    if block.kind != "resource":
        return []
    if block.labels[0] in _RESOURCES:
        return [(Stage.USERS, _RESOURCES[block.labels[0]])]
    is_host = block.labels[0] in hosts.EC2_TYPES or hosts.user_data_names(block.body.attributes)
    return [(Stage.OTHER_HOSTS, hosts.other_host)] if is_host else []


def read_call(call: ModuleCall, ledger: Ledger) -> list[Found]:
    """Read the inputs of a module whose files are out of sight."""
    if call.is_switched_off:
        hosts.module_hosts(call, ledger)  # it launches nothing, but its scripts are no node's
        return []
    groups = [*eks_module_groups(call, ledger), *script_module_groups(call, ledger)]
    found: list[Found] = [*groups, *releases.module_releases(call, ledger)]
    if not found:
        found += hosts.module_hosts(call, ledger)
    if not found and call.may_make_nodes:
        ledger.unread(call.at, f"the module {quoted(call.public_source)} is not in the project")
    return [*found, *filter(None, [call.kubernetes])]


def _cluster(instance: Instance, ledger: Ledger) -> Iterable[Found]:
    return filter(None, [Version.pinned_by(instance.argument("version"))])


_RESOURCES: dict[str, Reader] = {
    "kubectl_manifest": manifests.kubectl_manifest,
    "kubernetes_manifest": manifests.kubernetes_manifest,
    "helm_release": releases.helm_release,
    "aws_eks_cluster": _cluster,
    "aws_eks_node_group": hosts.eks_node_group,
    "aws_autoscaling_group": hosts.autoscaling_group,
}
