"""Expands real files, for tests that look at deployments and not at findings."""

from nodevet.core.diagnostics import Diagnostics
from nodevet.discover.index import Index
from nodevet.discover.listing import list_files
from nodevet.discover.stores import DiskStore
from nodevet.expand.targets import Use
from nodevet.plan.plan import Plan
from tests.support.running import write_files


def plan_in(folder):
    return Plan(Index(DiskStore(folder, list_files(folder, [folder], Diagnostics()))))


def project_in(folder):
    return plan_in(folder).files


def expanded(folder, files):
    write_files(folder, files)
    plan = plan_in(folder)
    plan.expand_nodes()
    for crash in plan.diagnostics.crashes:
        raise crash.error
    return plan


def used_as(plan, role=Use.INPUT):
    return {path for path, roles in plan.run.uses.items() if role in roles}


def releases_of(plan):
    tops = (one for done in plan.run.evaluations for one in done.expansions if not one.parent)
    return [release for one in tops for release in one.releases]


def built(plan, *path):
    """Map each deployment's name to the value at a path, in each of its objects that has one."""
    return {
        deployment.name: [
            value.plain() for one in deployment.documents if (value := one.root.get(*path)).present
        ]
        for deployment in plan.deployments
    }


def reasons(plan):
    return [f"{path}: {reason}" for path, reason in plan.diagnostics.skipped]
