"""What led to nodes before a change, and may no longer show that. Its faults still count."""

from collections.abc import Collection

from nodevet.catalogue import NODES
from nodevet.discover import names
from nodevet.expand.references import nodes_below
from nodevet.expand.releases.repositories import own_claims
from nodevet.expand.targets import EVERYTHING
from nodevet.plan.plan import Plan


def former_leads(then: Plan, gone: Collection[str], cut: Collection[str]) -> frozenset[str]:
    """List the gone files of nodes, their folders, and the entries of the targets that used them.

    A path is also listed by its `Claim.address`, as it may have been all that told whose
    repository this is. `cut` are the files that have lost a reference.
    """
    index, changed = then.files.index, {*gone, *cut}
    near = then.reading(changed, then.planner.run(NODES, changed).evaluations)
    makers = (done for done in near if any(one.bears_on_nodes for one in done.expansions))
    users = {one for done in makers for one in done.lineage}
    reads = set[str]().union(*(one.files.reads for one in users)) - {EVERYTHING}
    used = (path for path in gone if not reads.isdisjoint(names.places_of(path)))
    lost = [path for path in used if nodes_below(index, path)]
    paths = {one for path in lost for one in (path, *names.folders_above(path))}
    addresses = (one.address for one in own_claims(index, paths)) if lost else ()
    return frozenset({*paths, *addresses, *(one.target.entry for one in users)})
