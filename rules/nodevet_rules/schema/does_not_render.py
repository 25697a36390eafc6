from nodevet.api import Fault, Finding, Findings, Problem, Rule, Severity

RULE = Rule(
    "does-not-render", Severity.ERROR, "The tool that deploys some nodes is certain to fail"
)


@RULE.on(Problem)
def check(problem: Problem) -> Findings:
    if problem.fault is Fault.DOES_NOT_RENDER:
        message = f"{problem.subject} cannot be deployed: {problem.cause}."
        yield Finding(problem.span, message, problem.remedy, related=problem.related)
    elif problem.fault is Fault.DORMANT:
        message = f"{problem.subject} will fail once these nodes are switched on: {problem.cause}."
        yield Finding(problem.span, message, problem.remedy, Severity.WARNING, problem.related)
