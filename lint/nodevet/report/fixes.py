"""What was fixed, and why the rest was not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from nodevet.check.secrecy import safe_text, without_secrets
from nodevet.check.subjects import sources_of
from nodevet.core.fixes import Risk
from nodevet.core.wording import counted, listed, quoted
from nodevet.fix.planning import Plan
from nodevet.report.escaping import log_line

if TYPE_CHECKING:
    from nodevet.fix.rounds import Repair

_MOST_OBJECTS_NAMED = 10


def account(repair: Repair, *, is_preview: bool) -> list[str]:
    """List the fixes, and say whose nodes they replace."""
    plans, verb = repair.plans, "Would fix" if is_preview else "Fixed"
    counts = f"{counted(len(plans), 'finding')} in {counted(len(repair.changes), 'file')}"
    lines = [f"{verb} {counts}:" if plans else f"{verb} nothing.", *_lines(plans, repair)]
    replacing = (
        one for one in plans if one.objection and one.objection.risk is Risk.REPLACES_NODES
    )
    if objects := {one for plan in replacing for one in plan.result.objects}:
        names = safe_text(listed(map(quoted, sorted(objects)), most=_MOST_OBJECTS_NAMED))
        lines.append(f"Running nodes will be replaced when this is deployed: those of {names}.")
    if repair.left:
        lines += [
            f"Left {counted(len(repair.left), 'fix', 'fixes')}:",
            *_lines(repair.left, repair),
        ]
    return lines


def verdict(plan: Plan) -> str:
    """Return a clause that says why a fix is not safe."""
    word = "refused" if plan.is_refused else "unsafe"
    return f"{word}: {_safe(plan.objection.reason, plan)}" if plan.objection else ""


def _safe(text: str, plan: Plan) -> str:
    files = {splice.span.file for splice in plan.splices}
    return without_secrets(text, plan.result.span, files | sources_of(plan.result.hits[0].subject))


def _lines(plans: Iterable[Plan], repair: Repair) -> Iterator[str]:
    name = repair.before.places.from_working_folder
    facts = (
        (one.result.span.path, one.result.rule.id, _safe(one.title, one), verdict(one))
        for one in plans
    )
    for (path, rule, title, why), count in sorted(Counter(facts).items()):
        remarks = ", ".join([rule, *[f"{count} times"] * (count > 1)])
        yield f"  {log_line(name(path))}: {title} ({remarks}){why and f' is {why}'}"
