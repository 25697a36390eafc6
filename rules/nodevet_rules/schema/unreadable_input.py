from nodevet.api import Fault, Finding, Findings, Problem, Rule, Severity

RULE = Rule("unreadable-input", Severity.ERROR, "Node configuration is beyond what nodevet reads")


@RULE.on(Problem)
def check(problem: Problem) -> Findings:
    if problem.fault is Fault.UNREADABLE:
        yield Finding(
            problem.span,
            f"This node configuration cannot be checked: {problem.cause}.",
            "Mend or split it. If it is meant to be so, list the file under `exclude` in "
            "`.nodevet.yaml`.",
        )
