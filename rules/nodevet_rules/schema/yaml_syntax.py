from nodevet.api import Fault, Finding, Findings, Problem, Rule, Severity

RULE = Rule("yaml-syntax", Severity.ERROR, "A manifest that bears on nodes is not valid YAML")


@RULE.on(Problem)
def check(problem: Problem) -> Findings:
    if problem.fault is Fault.SYNTAX:
        yield Finding(
            problem.span,
            f"This document is not valid YAML, so it cannot be applied: {problem.cause}.",
            "Mend the syntax here or just above. Until then the document is not checked.",
            related=problem.related,
        )
