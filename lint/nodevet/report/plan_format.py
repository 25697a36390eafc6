"""What `check --verbose` shows: each target, what it read, and why other files were passed over."""

from collections.abc import Iterator

from nodevet.core.groups import grouped
from nodevet.core.wording import counted
from nodevet.discover import names
from nodevet.engine.outcome import Outcome
from nodevet.expand.targets import Use
from nodevet.plan.evaluation import Evaluation
from nodevet.plan.plan import Plan


def plan_lines(outcome: Outcome) -> Iterator[str]:
    plan, shown = outcome.analysis.scan.plan, outcome.places.from_working_folder
    index = plan.files.index
    chosen = sorted(filter(outcome.places.is_chosen, index.listed))
    history = plan.reading(chosen, plan.planner.history)
    fruitful = (done for done in history if done.bears_on_nodes or done.children or done.files.uses)
    targets = grouped(fruitful, lambda done: (done.target.kind, done.target.name))
    parsed = {path for path, file in index.decoded.items() if file}
    accounted: set[str] = set()
    yield f"Plan: {counted(len(targets), 'target')}"
    for (kind, name), evaluations in targets.items():
        yield f"  {kind} {name}: {_yield_of(evaluations)}"
        read = parsed & set().union(*(done.files.reads for done in evaluations))
        accounted |= read
        yield from (f"    read {shown(path)}" for path in sorted(read))
    passed_over = (path for path in chosen if path not in accounted)
    for reason, paths in grouped(passed_over, lambda path: _why_not(plan, path)).items():
        yield f"Passed over, as {reason}:"
        yield from (f"  {shown(path)}" for path in paths)


def _yield_of(evaluations: list[Evaluation]) -> str:
    expansions = [one for done in evaluations for one in done.expansions]
    counts = {
        "object": len({one.root.span for each in expansions for one in each.documents}),
        "node group": max((len(one.node_groups) for one in expansions), default=0),
        "release": max((len(one.releases) for one in expansions), default=0),
        "further target": max(len(done.children) for done in evaluations),
    }
    found = (counted(count, noun) for noun, count in counts.items() if count)
    return ", ".join(found) or "nothing that bears on nodes"


def _why_not(plan: Plan, path: str) -> str:
    if path in plan.diagnostics.unread_paths:
        return "it is listed under skipped"
    if plan.files.index.is_excluded(path):
        return "the settings exclude it, or it is nodevet's own"
    if not names.may_configure_nodes(path):
        return "files of its type are read only when another refers to them"
    if Use.OTHER_HOST in plan.run.uses.get(path, ()):
        return "it is the script of a host that is no node"
    return "it defines no node, and nothing that does needs it"
