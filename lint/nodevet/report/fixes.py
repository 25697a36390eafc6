"""What was fixed."""

from collections import Counter

from nodevet.check.secrecy import safe_text
from nodevet.core.wording import counted, listed, quoted
from nodevet.fix.rounds import Repair
from nodevet.report.escaping import log_line

_MOST_OBJECTS_NAMED = 10


def account(repair: Repair, *, is_preview: bool) -> list[str]:
    """List the fixes, and say whose nodes they replace."""
    name, verb = repair.before.places.from_working_folder, "Would fix" if is_preview else "Fixed"
    plans = repair.plans
    if not plans:
        return [f"{verb} nothing."]
    lines = [f"{verb} {counted(len(plans), 'finding')} in {counted(len(repair.changes), 'file')}:"]
    fixed = ((one.result.span.path, one.result.rule.id, one.title, one.safe) for one in plans)
    for (path, rule, title, safe), count in sorted(Counter(fixed).items()):
        remarks = [rule, *([] if safe else ["unsafe"]), *([f"{count} times"] if count > 1 else [])]
        lines.append(f"  {log_line(name(path))}: {safe_text(title)} ({', '.join(remarks)})")
    if objects := {one for plan in plans if not plan.safe for one in plan.result.objects}:
        names = safe_text(listed(map(quoted, sorted(objects)), most=_MOST_OBJECTS_NAMED))
        lines.append(f"Running nodes will be replaced when this is deployed: those of {names}.")
    return lines
