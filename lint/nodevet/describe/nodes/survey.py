"""The nodes that the user asked about, and what could not be read."""

from collections.abc import Callable
from functools import partial

from nodevet.check.secrecy import safe_text
from nodevet.check.subjects import sources_of
from nodevet.core.diagnostics import Crash, Skipped
from nodevet.core.records import NamedTuple
from nodevet.core.wording import counted, listed
from nodevet.engine.coverage import Coverage
from nodevet.engine.places import Places
from nodevet.engine.workspace import Workspace
from nodevet.resolve.nodes.model import SECTIONS, ResolvedNode, is_node_group


class Survey(NamedTuple):
    places: Places
    nodes: list[ResolvedNode]
    skipped: list[Skipped]
    crashes: list[Crash]

    @property
    def summary(self) -> str:
        pools = sum(node.pool is not None for node in self.nodes)
        counts = {"pool": pools, "node group": len(self.nodes) - pools}
        found = listed(counted(number, noun) for noun, number in counts.items() if number)
        skipped = f"; {len(self.skipped):,} skipped" if self.skipped else ""
        return f"Found {found or 'no pool or node group'}{skipped}."


def survey(workspace: Workspace) -> Survey:
    scan = workspace.scan()
    coverage, diagnostics = Coverage(workspace, scan), scan.diagnostics
    pools = (pool for pool in scan.pools if not pool.patch)
    groups = filter(is_node_group, scan.launch_configs)
    nodes = []
    for node in [*map(ResolvedNode, pools), *map(ResolvedNode, groups)]:
        with diagnostics.surviving(f"resolving {node.owner.span}"):
            if _is_chosen(node, coverage):
                for section in SECTIONS:
                    getattr(node, section)
                nodes.append(node)
    nodes.sort(key=lambda one: (one.owner.span.path, one.owner.span.start))
    failures = (one for one in diagnostics.failures if coverage.has_path(one.path))
    skipped = sorted({*coverage.skipped, *coverage.shown(failures)})
    return Survey(workspace.places, nodes, skipped, diagnostics.crashes)


def redactor_of(node: ResolvedNode) -> Callable[[str], str]:
    return partial(safe_text, files=sources_of(node.owner) | sources_of(node.launch))


def _is_chosen(node: ResolvedNode, coverage: Coverage) -> bool:
    """Naming a class or a boot script shows the nodes that it shapes."""
    if coverage.has_owner(node.owner):
        return True
    launch = node.launch
    if launch is None:
        return False
    scripts = (path for given in launch.user_data for path in given.text.paths)
    return coverage.has_owner(launch.node_class or launch) or any(map(coverage.has_path, scripts))
