"""What keeps a pod from being evicted: `do-not-disrupt` and PodDisruptionBudgets."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property, lru_cache

from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.resolve.pools import Pool
from nodevet.resolve.scan import Scan
from nodevet.resolve.workloads import Manifest, Workload, is_workload, workloads_in

DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt"

_POOL_LABEL = "karpenter.sh/nodepool"
_REPLICATED = ("Deployment", "StatefulSet")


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
    def match_labels(self) -> Value:
        return self.root.get("spec", "selector", "matchLabels")

    def _essentials(self) -> list[Value]:
        return [self.document.root.get("spec", "selector")]


class Blockers:
    """Indexes over a scan's workloads, each built when it is first needed."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._folders: dict[str, list[Workload]] = {}

    def protected_on(self, pool: Pool) -> list[Workload]:
        """The long-running workloads that are pinned to a pool and may never be evicted."""
        return self._protected.get(pool.name, []) if pool.name else []

    @property
    def pod_budgets(self) -> list[PodBudget]:
        """Those that are whole, and the patches that an overlay applies to an unseen one."""
        documents = self._scan.deployed("PodDisruptionBudget")
        budgets = (PodBudget(one) for one in documents if one.group == "policy")
        return [one for one in budgets if one.document.patch or not one.patch]

    def short_of_replicas(self, budget: PodBudget, least: int) -> Workload | None:
        """The only workload beside a budget that it selects, if it never has over `least` pods."""
        folder = names.folder_of(budget.path)
        # Overlays are built only if the files as they are written give cause.
        if not any(_has_at_most(one, least) for one in self._written_in(folder)):
            return None
        variants = self._selected_by(budget)  # one for each overlay that changes it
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
        for one in workloads_in(self._scan, *_REPLICATED, mentioning="do-not-disrupt"):
            pool = one.pod.get("spec", "nodeSelector", _POOL_LABEL).string
            if pool and one.pod.get("metadata", "annotations", DO_NOT_DISRUPT).string == "true":
                index[pool].append(one)
        return index

    def _written_in(self, folder: str) -> list[Workload]:
        if folder not in self._folders:
            files = self._scan.project.files_in(folder)
            documents = self._scan.manifests(*_REPLICATED, mentioning="replicas", among=files)
            self._folders[folder] = [Workload(one) for one in documents if is_workload(one)]
        return self._folders[folder]

    def _selected_by(self, budget: PodBudget) -> list[Workload]:
        folder = names.folder_of(budget.path)
        word = max(
            (value.string or "" for _, value in budget.match_labels.pairs()), key=len, default=""
        )
        if not word:
            return []
        files = self._scan.project.files_in(folder)
        documents = self._scan.deployed(*_REPLICATED, mentioning=word, among=files)
        workloads = (Workload(one) for one in documents if is_workload(one))
        beside = (one for one in workloads if names.folder_of(one.path) == folder)
        return list(filter(budget.may_select, beside))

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
        for document in self._scan.deployed("HorizontalPodAutoscaler", "ScaledObject"):
            target = document.root.get("spec", "scaleTargetRef", "name")
            if not target.absent:
                index[target.string].append(Manifest(document))
        return index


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
