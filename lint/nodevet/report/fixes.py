"""What was fixed, and the same as a diff."""

from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff

from nodevet.check.secrecy import safe_text
from nodevet.core.patterns import regex
from nodevet.core.wording import counted, listed, quoted
from nodevet.fix.rounds import Change, Repair
from nodevet.fix.splices import stored_text
from nodevet.report.escaping import log_line
from nodevet.report.style import ADDED, BOLD, DIM, REMOVED, Style

_MOST_OBJECTS_NAMED = 10
_LINE = regex(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_COLOURS = {"+": ADDED, "-": REMOVED, "@": DIM}
_LOG_COMMAND = regex(r"^(\s*:):")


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


def diff(repair: Repair, style: Style) -> str:
    name = repair.before.places.from_working_folder
    return "".join(line for one in repair.changes for line in _diff(one, name(one.path), style))


def _diff(change: Change, name: str, style: Style) -> Iterator[str]:
    old, new = (_LINE.findall(stored_text(data).text) for data in (change.old, change.new))
    for side in ("--- a", "+++ b"):
        yield style.paint(f"{side}/{style.safe(name)}", BOLD) + "\n"
    for line in list(unified_diff(old, new))[2:]:
        sign, text = line[0], line[1:].rstrip("\r\n")
        shown = "\t".join(style.safe(one) for one in safe_text(text).split("\t"))
        shown = _LOG_COMMAND.sub(r"\1\\:", sign + shown)
        yield style.paint(shown, _COLOURS.get(sign, "")) + ("\r\n" if line[-2:] == "\r\n" else "\n")
        if line[-1] not in "\r\n":
            yield "\\ No newline at end of file\n"
