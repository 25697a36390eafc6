"""The workloads of a deployment that would set an advisory off."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from nodevet.catalogue import KINDS
from nodevet.core.source import Related, Span
from nodevet.resolve.workloads import Workload

if TYPE_CHECKING:
    from nodevet.resolve.deployment import Deployment
    from nodevet.resolve.inventory.advisories import Advisory

_MOST_OF_A_TRAIT = 5
_FREQUENT_RUNS_AN_HOUR = 12

_Sign = tuple[Span, str]


def triggering_workloads(deployment: Deployment, advisories: Iterable[Advisory]) -> list[Related]:
    first_with: dict[str, Advisory] = {}
    for advisory in advisories:
        for trait in advisory.workloads:
            first_with.setdefault(trait, advisory)
    return [
        Related(span, f"{clause}, which can set off {advisory.id}")
        for trait, advisory in first_with.items()
        for span, clause in _signs(deployment, trait)
    ]


@lru_cache(maxsize=16)
def _signs(deployment: Deployment, trait: str) -> list[_Sign]:
    return list(islice(_TRAITS[trait](deployment), _MOST_OF_A_TRAIT))


def _workloads(deployment: Deployment, kind: str) -> Iterable[Workload]:
    return map(Workload, deployment.manifests(KINDS[kind]))


def _exec_probes(deployment: Deployment) -> Iterator[_Sign]:
    for workload in _workloads(deployment, "exec-probe"):
        for probe in workload.exec_probes[:1]:
            yield probe.key_span, f"{workload.label} has an exec probe"


def _gpu_requests(deployment: Deployment) -> Iterator[_Sign]:
    for workload in _workloads(deployment, "gpu-request"):
        for request in workload.gpu_requests[:1]:
            yield request.key_span, f"{workload.label} asks for a GPU"


def _pod_churn(deployment: Deployment) -> Iterator[_Sign]:
    for job in _workloads(deployment, "cron-job"):
        if not job.root.get("spec", "suspend").boolean:
            yield from islice(_churn_of(job), 1)


def _churn_of(job: Workload) -> Iterator[_Sign]:
    parallelism = job.root.get("spec", "jobTemplate", "spec", "parallelism")
    if (parallelism.integer or 0) > 1:
        yield parallelism.span, f"{job.label} starts {parallelism.integer} pods at a time"
    schedule = job.root.get("spec", "schedule")
    if _runs_an_hour(schedule.string or "") >= _FREQUENT_RUNS_AN_HOUR:
        yield schedule.span, f"{job.label} starts pods every few minutes"


def _runs_an_hour(schedule: str) -> int:
    """Count the minutes that a schedule's first field selects."""
    minutes: set[int] = set()
    try:
        for part in schedule.strip().partition(" ")[0].split(","):
            stretch, slash, step = part.partition("/")
            first, _, last = stretch.replace("*", "0-59").partition("-")
            end = min(int(last or (59 if slash else first)), 59)
            minutes.update(range(int(first), end + 1, int(step or 1)))
    except ValueError:
        return 0
    return len(minutes)


_TRAITS: dict[str, Callable[[Deployment], Iterator[_Sign]]] = {
    "exec-probe": _exec_probes,
    "gpu": _gpu_requests,
    "pod-churn": _pod_churn,
}
