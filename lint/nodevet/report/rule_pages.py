"""The rules' pages and their index, for a terminal and for other tools."""

from collections.abc import Collection, Iterator

from nodevet.check.registry import page_file, page_of
from nodevet.core.groups import grouped
from nodevet.core.patterns import regex
from nodevet.core.rules import Rule
from nodevet.report.escaping import json_text
from nodevet.report.style import BOLD, DIM, SEVERITY_COLOURS, Style

_FENCE = regex(r'```\w*(?: file=(?P<file>\S+)(?: args="(?P<arguments>.*)")?)?')
_OWN_AREA = "policies"


def description_of(rule: Rule) -> str:
    """Return the summary and the first paragraph of the page."""
    paragraphs = page_of(rule).split("\n## ")[0].split("\n\n")
    return " ".join(" ".join(paragraphs[1:3]).split())


def explanation(rule: Rule, style: Style) -> str:
    _, *body = page_of(rule).rstrip().split("\n")
    severity = style.paint(str(rule.severity), SEVERITY_COLOURS[rule.severity])
    lines = [f"{style.paint(rule.id, BOLD)} ({severity})", *_for_terminal(body, style)]
    lines += ["", f"To accept one finding: # nodevet: ignore[{rule.id}] your reason"]
    return "\n".join(lines) + "\n"


def by_area(rules: Collection[Rule]) -> dict[str, list[Rule]]:
    return grouped(rules, lambda rule: rule.package or _OWN_AREA)


def index_text(rules: Collection[Rule], style: Style) -> str:
    width = max(len(rule.id) for rule in rules)
    lines = []
    for area, members in by_area(rules).items():
        lines.append(style.paint(area, BOLD))
        for rule in members:
            severity = style.paint(f"{rule.severity!s:7}", SEVERITY_COLOURS[rule.severity])
            summary = style.safe(rule.summary)
            lines.append(f"  {rule.id:{width}}  {severity}  {summary}")
        lines.append("")
    return "\n".join([*lines, "For a rule's page, run `nodevet explain RULE`.\n"])


def index_json(rules: Collection[Rule]) -> str:
    entries = [
        {
            "id": rule.id,
            "area": area,
            "severity": str(rule.severity),
            "summary": rule.summary,
            "url": page_file(rule).as_uri() if rule.package else None,
        }
        for area, members in by_area(rules).items()
        for rule in members
    ]
    return json_text(entries)


def _for_terminal(lines: list[str], style: Style) -> Iterator[str]:
    in_example = False
    for written in lines:
        line = style.safe(written.expandtabs(4))
        if fence := _FENCE.fullmatch(line):
            in_example = not in_example
            if fence["file"]:
                flags = f", with {fence['arguments']}" if fence["arguments"] else ""
                yield style.paint(f"  {fence['file']}{flags}:", DIM)
        elif in_example:
            yield f"    {line}".rstrip()
        else:
            yield style.paint(line.lstrip("# "), BOLD) if line.startswith("#") else line
