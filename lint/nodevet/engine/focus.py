"""Which part of a project has to be judged to report all that concerns some files."""

from collections.abc import Collection

from nodevet.catalogue import KINDS
from nodevet.check.subjects import Owner, owners_in, partners_of
from nodevet.discover import names
from nodevet.plan.plan import Plan
from nodevet.resolve.deployment import Deployment
from nodevet.resolve.disruption.blockers import PodBudget, protected_pool
from nodevet.resolve.scan import Scan
from nodevet.resolve.workloads import Workload
from nodevet.suppress.comments import MARK


def may_be_reported(plan: Plan, paths: Collection[str]) -> bool:
    """Whether a finding may lie in any of some files, or name one."""
    if not paths:
        return False
    near, scanned = _with_neighbours(plan, paths), filter(names.may_configure_nodes, paths)
    if plan.files.holding([MARK], scanned) or plan.leads_to_nodes(near):
        return True
    budgets = map(PodBudget, plan.objects(KINDS["pod-budget"], near))
    is_blocking = any(one.total_block or _may_lack_replicas(plan, one) for one in budgets)
    return is_blocking or bool(plan.objects(KINDS["disruption-mark"], near))


def narrow(scan: Scan, paths: Collection[str]) -> set[Deployment]:
    """Return the deployments whose findings may concern some files, and tell the scan of them."""
    reading, near = scan.plan.deployments_reading(paths), _with_neighbours(scan.plan, paths)
    chosen = {one for one in scan.deployments if one.expansion in reading}
    if any(one.controllers for one in chosen):  # its version and settings reach far
        scan.near = None
        return set(scan.deployments)
    # Findings on workloads name a pool, and those on a pool name the workloads that block it.
    scan.near = None if any(one.pools for one in chosen) else near
    blocked = map(Workload, scan.plan.objects(KINDS["disruption-mark"], near))
    pool_names = set(map(protected_pool, blocked)) - {None}
    partners = [other for one in chosen for own in owners_in(one) for other in partners_of(own)]
    partners += (pool for pool in scan.pools if pool.name in pool_names)
    others: list[Owner] = [*partners, *scan.controllers]
    return chosen.union(one.deployment for one in others)


def _with_neighbours(plan: Plan, paths: Collection[str]) -> frozenset[str]:
    """Workloads and CRDs are compared with the objects beside them."""
    kinds, compared = plan.files.index.kinds, {*KINDS["workload"].names, *KINDS["crd"].names}
    folders = {names.folder_of(one) for one in paths if not compared.isdisjoint(kinds.get(one, ()))}
    return frozenset(paths).union(*map(plan.files.files_in, folders))


def _may_lack_replicas(plan: Plan, budget: PodBudget) -> bool:
    beside = plan.files.files_in(names.folder_of(budget.path))
    has_minimum = budget.root.get("spec", "minAvailable").integer
    return bool(has_minimum and plan.written(KINDS["replicated"], beside))
