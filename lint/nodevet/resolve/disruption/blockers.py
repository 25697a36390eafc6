"""What keeps a pod from being evicted: `do-not-disrupt` and PodDisruptionBudgets."""

from collections import defaultdict
from functools import cached_property, lru_cache

from nodevet.catalogue import KINDS
from nodevet.core.groups import grouped
from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.resolve.pools import Pool
from nodevet.resolve.scan import Scan
from nodevet.resolve.workloads import Manifest, Workload

DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt"

_NO_EVICTION = {"maxUnavailable": (0, "0%"), "minAvailable": ("100%",)}
_POOL_LABEL = "karpenter.sh/nodepool"
_REPLICATED = KINDS["replicated"]
_MARKED = KINDS["disruption-mark"]


class PodBudget(Manifest):
    """A PodDisruptionBudget."""

    def may_select(self, workload: Workload) -> bool:
        labels = workload.pod.get("metadata", "labels")
        return self.may_share_namespace(workload) and all(
            labels.get(key).unknown or labels.get(key).plain() == value.plain()
            for key, value in self.match_labels.pairs()
        )

    def selects(self, workload: Workload) -> bool:
        """Whether that is certain."""
        labels, selector = workload.pod.get("metadata", "labels"), self.root.get("spec", "selector")
        is_plain = selector.known and not selector.get("matchExpressions").items
        are_known = all(labels.get(key).known for key, _ in self.match_labels.pairs())
        return is_plain and are_known and not workload.patch and self.may_select(workload)

    @property
    def total_block(self) -> Value | None:
        """The setting that allows no eviction, however many pods there are."""
        for name, nothing in _NO_EVICTION.items():
            setting = self.root.get("spec", name)
            if setting.integer in nothing or setting.string in nothing:
                return setting
        return None

    @property
    def match_labels(self) -> Value:
        return self.root.get("spec", "selector", "matchLabels")

    def _essentials(self) -> list[Value]:
        return [self.document.root.get("spec", "selector")]


class Blockers:
    """Indexes over a scan's workloads, each built when it is first needed."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    def protected_on(self, pool: Pool) -> list[Workload]:
        """The long-running workloads that are pinned to a pool and may never be evicted."""
        return self._protected.get(pool.name, []) if pool.name else []

    @property
    def marked(self) -> list[Workload]:
        """The workloads that may have a mark against disruption."""
        return list(map(Workload, self._scan.plan.objects(_MARKED, self._scan.near)))

    @property
    def pod_budgets(self) -> list[PodBudget]:
        """Those that are whole, and the patches that an overlay applies to an unseen one."""
        budgets = map(PodBudget, self._scan.plan.objects(KINDS["pod-budget"], self._scan.near))
        return [one for one in budgets if one.document.patch or not one.patch]

    def short_of_replicas(self, budget: PodBudget, least: int) -> Workload | None:
        """The only workload beside a budget that it selects, if it never has over `least` pods."""
        beside = self._beside_small_ones.get(names.folder_of(budget.path), ())
        has_labels = any(value.string for _, value in budget.match_labels.pairs())
        # There is one for each overlay that changes it.
        variants = [one for one in beside if has_labels and budget.may_select(one)]
        if len({one.document.root.span for one in variants}) != 1:
            return None
        is_short = all(
            _has_at_most(one, least) and budget.selects(one) and not self._is_scaled(one)
            for one in variants
        )
        return variants[0] if is_short else None

    @cached_property
    def _protected(self) -> dict[str, list[Workload]]:
        index = defaultdict(list)
        for one in map(Workload, self._scan.plan.objects(_MARKED)):
            if pool := protected_pool(one):
                index[pool].append(one)
        return index

    @cached_property
    def _beside_small_ones(self) -> dict[str, list[Workload]]:
        """By folder. Overlays are built only if the files as they are written give cause."""
        least: dict[str, int] = defaultdict(int)
        for budget in self.pod_budgets:
            folder = names.folder_of(budget.path)
            least[folder] = max(least[folder], budget.root.get("spec", "minAvailable").integer or 0)
        plan, paths = self._scan.plan, set[str]()
        for folder in filter(least.get, least):
            written = list(map(Workload, plan.written(_REPLICATED, plan.files.files_in(folder))))
            if any(_has_at_most(one, least[folder]) for one in written):
                paths.update(one.path for one in written)
        built = map(Workload, plan.objects(_REPLICATED, frozenset(paths)) if paths else ())
        beside = (one for one in built if one.path in paths)
        return grouped(beside, lambda one: names.folder_of(one.path))

    def _is_scaled(self, workload: Workload) -> bool:
        return any(
            one.root.get("spec", "scaleTargetRef", "kind").string in (None, workload.kind)
            and one.may_share_namespace(workload)
            for target, autoscalers in self._autoscalers.items()
            if _may_name(target, workload)
            for one in autoscalers
        )

    @cached_property
    def _autoscalers(self) -> dict[str | None, list[Manifest]]:
        """By the name of their target; under None if it is a placeholder."""
        index = defaultdict(list)
        for document in self._scan.plan.objects(KINDS["autoscaler"]):
            target = document.root.get("spec", "scaleTargetRef", "name")
            if not target.absent:
                index[target.string].append(Manifest(document))
        return index


def protected_pool(workload: Workload) -> str | None:
    """The pool to which a long-running workload is pinned, if it may never be evicted."""
    mark = workload.pod.get("metadata", "annotations", DO_NOT_DISRUPT)
    is_protected = workload.document.is_of(_REPLICATED) and mark.string == "true"
    return workload.pod.get("spec", "nodeSelector", _POOL_LABEL).string if is_protected else None


def _has_at_most(workload: Workload, most: int) -> bool:
    return 0 < (workload.root.get("spec", "replicas").integer or 0) <= most


def _may_name(target: str | None, workload: Workload) -> bool:
    if target is None or workload.name is None:
        return True
    is_built = workload.document.patch is False  # so it may have gained a prefix or a suffix
    return target in workload.name if is_built else target == workload.name


@lru_cache(maxsize=1)
def blockers_of(scan: Scan) -> Blockers:
    return Blockers(scan)
