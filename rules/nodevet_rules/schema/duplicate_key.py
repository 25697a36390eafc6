from nodevet.api import Fault, Finding, Findings, Problem, Rule, Severity

RULE = Rule("duplicate-key", Severity.ERROR, "A key is set twice in one map")


@RULE.on(Problem)
def check(problem: Problem) -> Findings:
    if problem.fault is Fault.DUPLICATE_KEY:
        yield Finding(
            problem.span,
            f"In this map {problem.cause}: strict tools refuse the document, and the others "
            "drop the first value.",
            "Keep one of the two, or merge their contents.",
            related=problem.related,
        )
