"""One node, section by section. Each is worked out when it is first asked for."""

from functools import cached_property

from nodevet.core.platforms import OS, Launcher
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.disruption.lifetime import drain_deadline_of, lifetime_of
from nodevet.resolve.inventory.model import Inventory
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.nodes import software
from nodevet.resolve.nodes.changes import Changes, changes_of
from nodevet.resolve.nodes.facts import Fact, Listing
from nodevet.resolve.nodes.instances import Instances, instances_of_group, instances_of_pool
from nodevet.resolve.nodes.limits import Limits, limits_of
from nodevet.resolve.nodes.software import ImageFacts, Packages
from nodevet.resolve.nodes.timing import Disruption, disruption_of, time_limit
from nodevet.resolve.pools import Pool

NODE_GROUP = "NodeGroup"
SECTIONS: dict[str, type] = {
    "image": ImageFacts,
    "packages": Packages,
    "advisories": Listing,
    "user_data": Changes,
    "limits": Limits,
    "instances": Instances,
    "lifetime": Fact,
    "drain_deadline": Fact,
    "disruption": Disruption,
}


def is_node_group(launch: LaunchConfig) -> bool:
    """Boot code that nothing visibly launches is none."""
    return launch.launcher in (Launcher.EKS, Launcher.SELF_MANAGED)


class ResolvedNode:
    """A section is None if it does not apply, or rests on a class that is out of sight."""

    def __init__(self, owner: Pool | NodeClass | LaunchConfig) -> None:
        self.owner = owner
        self.pool = owner if isinstance(owner, Pool) else None
        self.launch: LaunchConfig | None
        if isinstance(owner, LaunchConfig):
            self.launch, self.kind = owner, NODE_GROUP
            self.name = owner.node_group.name if owner.node_group else ""
        else:
            self.kind = owner.kind
            node_class = owner.node_class if isinstance(owner, Pool) else owner
            self.launch = node_class.launch if node_class else None
            written = owner.written.get("metadata", "name").text
            self.name = written.value if written else ""

    @cached_property
    def image(self) -> ImageFacts | None:
        return software.image_of(self.launch) if self.launch else None

    @cached_property
    def packages(self) -> Packages | None:
        return software.packages_of(self.launch, self._inventory) if self.launch else None

    @cached_property
    def advisories(self) -> Listing | None:
        return software.advisories_of(self.launch, self._inventory) if self.launch else None

    @cached_property
    def user_data(self) -> Changes | None:
        return changes_of(self.launch) if self.launch else None

    @cached_property
    def limits(self) -> Limits | None:
        launch = self.launch
        return limits_of(launch) if launch and launch.os is not OS.WINDOWS else None

    @cached_property
    def instances(self) -> Instances | None:
        if self.pool:
            return instances_of_pool(self.pool)
        group = self.launch and self.launch.node_group
        return instances_of_group(group) if group else None

    @cached_property
    def lifetime(self) -> Fact | None:
        return time_limit(lifetime_of(self.pool)) if self.pool else None

    @cached_property
    def drain_deadline(self) -> Fact | None:
        return time_limit(drain_deadline_of(self.pool)) if self.pool else None

    @cached_property
    def disruption(self) -> Disruption | None:
        return disruption_of(self.pool) if self.pool and not self.pool.is_provisioner else None

    @cached_property
    def _inventory(self) -> Inventory:
        assert self.launch is not None
        return Inventory(self.launch)
