"""What one pool can launch."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from nodevet.core.platforms import OS
from nodevet.core.records import NamedTuple
from nodevet.resolve.capacity import labels, requirements
from nodevet.resolve.capacity.allocatable import Allocatable, allocatable
from nodevet.resolve.capacity.allowed import ANYTHING, Allowed
from nodevet.resolve.capacity.kubelet import Kubelet
from nodevet.resolve.capacity.requirements import Requirement, Term
from nodevet.resolve.capacity.solver import Clash, Solution, by_column, solve
from nodevet.resolve.capacity.table import InstanceSet, InstanceType

if TYPE_CHECKING:
    from nodevet.resolve.capacity.unlisted import UnlistedType
    from nodevet.resolve.pools import Pool


class Conflict(NamedTuple):
    clash: Clash
    requirements: list[Requirement]  # the fewest that cause it; the written ones come first


class Capacity:
    """A pool's requirements, solved.

    `candidates` holds the types of the table that no known requirement rules out. How far that can
    be trusted is said by two flags. If it is `bounded`, nothing else can launch but the types in
    `unlisted`, so "no candidate has ..." and "all candidates have ..." are safe if those agree. If
    it is `exact`, every candidate can launch too, so "some candidate has ..." is safe as well.
    """

    def __init__(self, pool: Pool, prefix: str | None) -> None:
        self._pool = pool
        self.prefix = prefix  # of its provider's instance labels; None if the table does not apply
        entries = pool.node_spec.get("requirements")
        self.listed, self.unread = requirements.listed_requirements(entries)
        labelled, all_labelled = requirements.label_requirements(pool.node_metadata.get("labels"))
        self.requirements = [*self.listed, *labelled]
        self.all_keys_known = all_labelled and not self.unread
        if prefix == labels.AUTO_MODE_PREFIX:
            self.requirements += requirements.auto_mode_floor(entries)
        elif prefix and pool.is_provisioner and not (self.unread or pool.fragment or pool.patch):
            keys = {one.term.key for one in self.listed}
            self.requirements += requirements.provisioner_defaults(keys, entries)
        solution = self._solved(tuple(one.term for one in self.requirements))
        self.allowed_by_key = solution.allowed
        self.candidates = solution.candidates
        self.bounded = not solution.open_ended
        self.narrowable = solution.narrowable or not self.all_keys_known  # by what is unknown
        self.exact = self.bounded and not self.narrowable
        culprits = [self.requirements[position] for position in solution.culprits]
        self.conflict = Conflict(solution.clash, culprits) if solution.clash else None

    def _solved(self, terms: tuple[Term, ...]) -> Solution:
        """Read the labels as its Karpenter does. If that is not stated, as any that launches."""
        pool, former = self._pool, tuple(map(requirements.with_former_neuron_names, terms))
        if former == terms:
            return solve(terms, self.prefix)
        version = pool.karpenter
        is_old = pool.has_own_kubelet or (version is not None and version.minor < (1, 1))
        likely, other = (former, terms) if is_old else (terms, former)
        solution = solve(likely, self.prefix)
        is_sure = pool.has_own_kubelet or (version is not None and not version.inferred_from)
        if solution.clash and not is_sure and not solve(other, self.prefix).clash:
            return solve(other, self.prefix)
        return solution

    @cached_property
    def unlisted(self) -> list[UnlistedType]:
        """Guesses at the types without labels in the table that its requirements may allow."""
        from nodevet.resolve.capacity.unlisted import unlisted_meeting  # only before a finding

        return unlisted_meeting(by_column(self.allowed_by_key, self.prefix)) if self.prefix else []

    def allowed(self, key: str) -> Allowed:
        """Return the values of a label that no known requirement rules out."""
        return self.allowed_by_key.get(key, ANYTHING)

    def on(self, key: str) -> list[Requirement]:
        return [one for one in self.requirements if one.term.key == key]

    def column_of(self, requirement: Requirement) -> str | None:
        return labels.column_of(requirement.term.key, self.prefix)

    def naming(self, *columns: str) -> list[Requirement]:
        """Return the `In` lists that the author wrote on these columns of the table."""
        lists = (one for one in self.requirements if one.term.operator == "In" and one.key)
        return [one for one in lists if self.column_of(one) in columns]

    @cached_property
    def launchable(self) -> InstanceSet:
        """The candidates, less those for whose architecture its class is known to have no image."""
        node_class = self._pool.node_class
        architectures = node_class and node_class.architectures
        return self.candidates.having("arch", *architectures) if architectures else self.candidates

    @property
    def architectures(self) -> list[str]:
        """Those that its requirements do not rule out."""
        if self.bounded:
            return sorted(self.candidates.values("arch"))
        return [one for one in labels.VALID_VALUES[labels.ARCH] if one in self.allowed(labels.ARCH)]

    @property
    def capacity_types(self) -> list[str]:
        """Those not ruled out, by its requirements or by a class that selects no reservation."""
        allowed, node_class = self.allowed(labels.CAPACITY_TYPE), self._pool.node_class
        types = [one for one in labels.VALID_VALUES[labels.CAPACITY_TYPE] if one in allowed]
        if node_class and node_class.spec.get("capacityReservationSelectorTerms").absent:
            return [one for one in types if one != "reserved"]
        return types

    @property
    def operating_systems(self) -> list[str]:
        """The values that its nodes' OS label may have. The class decides; Linux is assumed."""
        node_class, allowed = self._pool.node_class, self.allowed(labels.NODE_OS)
        if node_class and (node_class.family or node_class.is_custom):
            return ["windows" if node_class.family is OS.WINDOWS else "linux"]
        return [one for one in labels.VALID_VALUES[labels.NODE_OS] if one in allowed][:1]

    @property
    def smallest(self) -> Allocatable | None:
        """The launchable type with the least memory. Unless `exact`, it is only our best guess."""
        smallest = self.launchable.smallest
        return self.allocatable(smallest) if smallest else None

    def allocatable(self, instance_type: InstanceType) -> Allocatable:
        pool, node_class = self._pool, self._pool.node_class
        if node_class is None or not (node_class.family or node_class.is_custom):
            return Allocatable(instance_type)
        is_old = pool.karpenter.minor < (1, 9) if pool.karpenter else pool.has_own_kubelet
        soft_counts = is_old and node_class.family is not OS.BOTTLEROCKET
        kubelet = Kubelet(pool.kubelet, node_class.kubelet_family)
        return allocatable(instance_type, kubelet, soft_eviction_counts=soft_counts)
