"""A call of a module whose files are not in the project."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from nodevet.catalogue import KINDS, Kind
from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.values import Absent, Scalar, Value
from nodevet.core.versions import Version
from nodevet.core.wording import quoted
from nodevet.evaluate.hcl.bodies import repetitions
from nodevet.evaluate.hcl.scope import Scope
from nodevet.expand.terraform.addresses import Address, address_of
from nodevet.expand.terraform.modules import Inputs, Instance
from nodevet.expand.terraform.sources.root import Root

_PINNED_MAJOR = re.compile(r"(?:^\s*=?|~>|[?&](?:ref|version)=)\s*v?([0-9]{1,3})\b")
_REFERENCE = re.compile(r"[?&](?:ref|version)=([^&]*)")
_CREDENTIALS = re.compile(r"(?<=://).*@|\?.*")
_UPPER_BOUND = re.compile(r"<\s*v?([0-9]{1,3})(?:\.0)*\s*(?:,|$)")
_GROUP_MAPS = KINDS["eks-module"].fields
_GROUP_KEYS = KINDS["module-group"].fields
_IN_ARM = "a node group in this arm"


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
    def address(self) -> Address:
        return address_of(self.source)

    def is_of(self, kind: Kind) -> bool:
        return self.address.is_of(kind) or self.has(*kind.fields)

    def is_on(self, root: Root, *switches: str) -> bool:
        with self.scope.run.tracing() as trail:
            is_on = all(self.get(name).boolean is not False for name in switches)
        label = f"{quoted(switches[0])} of the module" if len(switches) == 1 else "the module"
        return root.is_on(is_on, self.at.span(), f"{label} {quoted(self.name)}", trail.switches)

    @property
    def major(self) -> int | None:
        """The module's major version, if the call allows only one or gives an upper bound."""
        if pinned := _PINNED_MAJOR.search(self.version) or _PINNED_MAJOR.search(self.source):
            return int(pinned[1])
        bound = _UPPER_BOUND.search(self.version)
        return int(bound[1]) - 1 if bound else None

    @property
    def release(self) -> tuple[int, ...] | None:
        """The module's version, if the call fixes its minor. Of a range, the newest is taken."""
        reference = _REFERENCE.search(self.source)
        written = self.version or (reference[1] if reference else "")
        version = Version.of_chart(Scalar.of(self.at.becomes(written.strip().lstrip("= "))))
        return version.numbers if version else None

    @property
    def public_source(self) -> str:
        """Its source without the parts that may hold credentials."""
        return _CREDENTIALS.sub("", self.source)

    @property
    def may_make_nodes(self) -> bool:
        is_known = self.address.is_of(KINDS["eks-module-family"])
        if self.address.may_make_nodes or is_known or self.address.provider not in (None, "aws"):
            return self.address.may_make_nodes
        kind = KINDS["unread-module"]
        gets = (self.get, *(one.get for name in self.given for one in self.get(name).walk()))
        images = (get(key).string or "" for get in gets for key in kind.words)
        return self.has(*kind.fields) or any("_" in one and OS.named(one) for one in images)

    def stated_kubernetes(self, root: Root) -> Version | None:
        """The version among its inputs, be it a node group's own."""
        values = [self.get(name) for name in ("kubernetes_version", "cluster_version")]
        # Another module may do anything with a number.
        read = (
            root.kubernetes if self.address.is_of(KINDS["eks-module-family"]) else Version.pinned_by
        )
        versions = (read(one) for value in values for one in value.items or [value])
        return next(filter(None, versions), None)

    def kubernetes(self, root: Root) -> Version | None:
        """The version of the cluster that it makes."""
        is_cluster = self.address.is_of(KINDS["cluster-module"]) or self.has(*_GROUP_MAPS)
        return self.stated_kubernetes(root) if is_cluster else None

    def groups(self, root: Root, name: str, defaults_name: str = "") -> Iterator[Group]:
        """Yield the entries of an input that is a map or a list of node groups."""
        with self.scope.run.tracing() as trail:
            defaults, entries = self.get(defaults_name), repetitions(self.get(name))
        for arms in [*trail.arms.values()]:
            root.is_on(True, arms.taken.span(), _IN_ARM)
            # Only a trial may evaluate the other arm, and so tell whether it holds groups.
            others = repetitions(arms.evaluate_other()) if root.is_trial else []
            groups = [one for one in others if any(one[1].get(key).present for key in _GROUP_KEYS)]
            if groups or not root.is_trial:
                root.is_on(False, arms.other.span(), _IN_ARM, arms.defaults)
            entries = [*entries, *groups]
        for key, entry in entries:
            get, place = _over(entry, defaults), defaults if entry.unknown else entry
            own_name, switch = key.string or entry.get("name").string or self.name, get("create")
            causes = (
                name for name, one in trail.defaults.items() if one.span.contains(switch.span)
            )
            label, is_on = f"the node group {quoted(own_name)}", switch.boolean is not False
            if entry.unknown and not any(defaults.pairs()):
                reason = f"the groups in {quoted(name)} are not checked: their values are unknown"
                root.files.diagnostics.skip_at(self.at.span(), reason)
            elif root.is_on(is_on, place.key_span, label, causes):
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
