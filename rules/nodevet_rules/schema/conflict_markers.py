from nodevet.api import Fault, Finding, Findings, Problem, Rule, Severity

RULE = Rule("conflict-markers", Severity.ERROR, "A file that nodes are made from is not merged")


@RULE.on(Problem)
def check(problem: Problem) -> Findings:
    if problem.fault is Fault.CONFLICT:
        yield Finding(
            problem.span,
            "This file holds Git's conflict markers, which would be deployed with the nodes.",
            "Finish the merge: keep the lines that are right, and delete the markers.",
            related=problem.related,
        )
