"""What keeps a pod from being evicted: `do-not-disrupt` and PodDisruptionBudgets."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property, lru_cache

from nodevet.core.values import Mapping, Node
from nodevet.discover import names
from nodevet.resolve.overlays import overlays_of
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

    @property
    def match_labels(self) -> Node:
        return self.root.get("spec", "selector", "matchLabels")

    def _essentials(self) -> list[Node]:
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
        documents = self._scan.deployed("PodDisruptionBudget")
        return [PodBudget(one) for one in documents if one.group == "policy"]

    def fixed_workload_of(self, budget: PodBudget) -> Workload | None:
        """The only workload beside a budget that it selects, if nothing changes its replicas."""
        wanted = budget.match_labels
        if not (isinstance(wanted, Mapping) and wanted.known and wanted.entries):
            return None
        if budget.root.get("spec", "selector", "matchExpressions").items:
            return None
        selected = list(filter(budget.may_select, self._beside(budget)))
        if len(selected) != 1 or selected[0].patch:
            return None
        (workload,) = selected
        labels = workload.pod.get("metadata", "labels")
        if any(labels.get(key).unknown for key in wanted.entries) or self._is_scaled(workload):
            return None
        return None if overlays_of(self._scan).may_change(workload, "replicas") else workload

    @cached_property
    def _protected(self) -> dict[str, list[Workload]]:
        index = defaultdict(list)
        for one in workloads_in(self._scan, *_REPLICATED, mentioning=DO_NOT_DISRUPT):
            pool = one.pod.get("spec", "nodeSelector", _POOL_LABEL).string
            protection = one.pod.get("metadata", "annotations", DO_NOT_DISRUPT).string
            if pool and protection == "true":
                words = ("do-not-disrupt", "nodeSelector")
                if not overlays_of(self._scan).may_change(one, *words):
                    index[pool].append(one)
        return index

    def _beside(self, budget: PodBudget) -> list[Workload]:
        folder = names.folder_of(budget.path)
        if folder not in self._folders:
            files = [budget.path, *self._scan.project.files_in(folder)]
            documents = self._scan.manifests(*_REPLICATED, among=files)
            self._folders[folder] = [Workload(one) for one in documents if is_workload(one)]
        return self._folders[folder]

    def _is_scaled(self, workload: Workload) -> bool:
        if workload.name is None:
            return any(self._autoscalers.values())
        return any(
            one.root.get("spec", "scaleTargetRef", "kind").string in (None, workload.kind)
            and one.may_share_namespace(workload)
            for name in (workload.name, None)
            for one in self._autoscalers.get(name, ())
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


@lru_cache(maxsize=1)
def blockers_of(scan: Scan) -> Blockers:
    return Blockers(scan)
