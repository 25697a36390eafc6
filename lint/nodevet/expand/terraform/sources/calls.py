"""A call of a module whose files are not in the project."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.values import Absent, Value
from nodevet.core.versions import Version
from nodevet.evaluate.hcl.bodies import repetitions
from nodevet.evaluate.hcl.scope import Scope
from nodevet.expand.terraform.modules import Inputs, Instance

_PINNED_MAJOR = re.compile(r"(?:^\s*=?|~>|[?&](?:ref|version)=)\s*v?([0-9]{1,3})\b")
_CREDENTIALS = re.compile(r"(?<=://).*@|\?.*")
_UPPER_BOUND = re.compile(r"<\s*v?([0-9]{1,3})(?:\.0)*\s*(?:,|$)")
_MAKES_NODES = re.compile(
    r"karpenter|node[-_]?(?:group|pool|class)|eks[-_](?:worker|node)|(?:^|[/-])eks(?:/aws)?/?(?:\.git)?(?:\?|$)"
)
_MAKES_NO_NODES = re.compile(r"iam|irsa|role|pod-identity|terraform-aws-modules/|google|azure|gke")
_MAKES_A_CLUSTER = re.compile(
    r"(?:/eks/aws|aws-eks|eks-cluster(?:/aws)?|eks-blueprints)(?:\.git)?/*\.?(?:\?|$)"
)


class ModuleCall(NamedTuple):
    name: str
    at: Text
    source: str
    version: str  # the constraint
    get: Inputs
    given: Collection[str]  # the names of its inputs
    scope: Scope

    def has(self, *names: str) -> bool:
        return any(name in self.given for name in names)

    @property
    def is_switched_off(self) -> bool:
        return any(self.get(name).boolean is False for name in ("create", "enabled", "create_eks"))

    @property
    def major(self) -> int | None:
        """The module's major version, if the call allows only one or gives an upper bound."""
        if pinned := _PINNED_MAJOR.search(self.version) or _PINNED_MAJOR.search(self.source):
            return int(pinned[1])
        bound = _UPPER_BOUND.search(self.version)
        return int(bound[1]) - 1 if bound else None

    @property
    def public_source(self) -> str:
        """Its source without the parts that may hold credentials."""
        return _CREDENTIALS.sub("", self.source)

    @property
    def may_make_nodes(self) -> bool:
        source = self.source.lower()
        return bool(_MAKES_NODES.search(source)) and not _MAKES_NO_NODES.search(source)

    @property
    def stated_kubernetes(self) -> Version | None:
        """The version among its inputs, be it a node group's own."""
        values = [self.get(name) for name in ("kubernetes_version", "cluster_version")]
        versions = (Version.pinned_by(one) for value in values for one in value.items or [value])
        return next(filter(None, versions), None)

    @property
    def kubernetes(self) -> Version | None:
        """The version of the cluster that it makes."""
        has_groups = self.has("eks_managed_node_groups", "self_managed_node_groups")
        return (
            self.stated_kubernetes if has_groups or _MAKES_A_CLUSTER.search(self.source) else None
        )

    def groups(self, name: str, defaults_name: str = "") -> Iterator[Group]:
        """Yield the entries of an input that is a map or a list of node groups."""
        defaults = self.get(defaults_name)
        for key, entry in repetitions(self.get(name)):
            get, place = _over(entry, defaults), defaults if entry.unknown else entry
            is_in_sight = not entry.unknown or any(defaults.pairs())
            if is_in_sight and get("create").boolean is not False:
                own_name = key.string or entry.get("name").string or self.name
                yield Group(own_name, place.key_span, get)

    def as_group(self) -> Group:
        """Take the call itself for one node group."""
        return Group(self.get("name").string or self.name, self.at.span(), self.get)


class Group(NamedTuple):
    """The inputs of one node group."""

    name: str
    span: Span
    get: Inputs


def call_of(instance: Instance) -> ModuleCall:
    body = instance.block.body
    source = body.literal("source") or instance.argument("source").string or ""
    version = body.literal("version") or ""
    return ModuleCall(
        instance.short_name,
        instance.block.header,
        source,
        version,
        instance.argument,
        body.attributes,
        instance.scope,
    )


def _over(entry: Value, defaults: Value) -> Inputs:
    """A group's own key wins. If it may have one out of sight, the written default counts."""

    def get(name: str) -> Value:
        own, default = entry.get(name), defaults.get(name)
        if own.present or (own.absent and not isinstance(own, Absent)):
            return own
        return default if default.present or own.absent else own

    return get
