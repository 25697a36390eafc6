"""JUnit XML: a test case for each finding."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nodevet.check.results import Result
from nodevet.core.findings import Severity
from nodevet.engine.outcome import Outcome
from nodevet.report.escaping import printable
from nodevet.report.style import Style
from nodevet.report.summary import crash_line, details, place, summary

_MOST_RELATED = 20
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(outcome: Outcome, style: Style) -> str:
    suites = Element("testsuites", name="nodevet")
    suite = _Suite(SubElement(suites, "testsuite", name="nodevet"))
    for result in outcome.results:
        _add_finding(suite, result, outcome)
    for path, reason in outcome.skipped:
        case = suite.case("skipped", name := outcome.places.from_home(path), file=name)
        tag = "failure" if (path, reason) in outcome.failing_skips else "skipped"
        SubElement(case, tag, message=printable(reason)).text = printable(reason)
    for line in dict.fromkeys(printable(crash_line(crash)) for crash in outcome.crashes):
        SubElement(suite.case("nodevet", "internal error"), "error", message=line).text = line
    if not len(suite.element):  # some readers take a report without a test for a broken one
        SubElement(suite.case("nodevet", "check"), "system-out").text = summary(outcome)
    totals = {key: len(suite.element.findall(f"testcase/{tag}")) for key, tag in _COUNTED.items()}
    for key, total in {"tests": len(suite.element), **totals}.items():
        suites.set(key, str(total))
        suite.element.set(key, str(total))
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'


class _Suite:
    def __init__(self, element: Element) -> None:
        self.element = element
        self._names: Counter[str] = Counter()

    def case(self, group: str, name: str, **attributes: str) -> Element:
        """GitLab keeps only the first of equal names, so a repeated one is numbered."""
        self._names[name] += 1
        unique = name if self._names[name] == 1 else f"{name} ({self._names[name]})"
        values = {"classname": group, "name": unique, **attributes}
        return SubElement(self.element, "testcase", {k: printable(v) for k, v in values.items()})


def _add_finding(suite: _Suite, result: Result, outcome: Outcome) -> None:
    rule, span, name = result.rule.id, result.span, outcome.places.from_home
    where = place(span, name)
    case = suite.case(rule, f"{rule} at {where}", file=name(span.path), line=str(span.line))
    # With `--fail-on never`, the report is all that tells of the findings.
    never_fails = outcome.selection.thresholds == {None}
    if result.fails or (never_fails and result.severity >= Severity.WARNING):
        message = printable(result.message)
        body = SubElement(case, "failure", type=str(result.severity), message=message)
    else:
        body = SubElement(case, "system-out")
    lines = [f"{result.severity}: {where}: {result.message}", f"help: {result.help}"]
    lines += (f"see {line}" for line in details(result, name, _MOST_RELATED))
    body.text = "\n".join(map(printable, lines))
