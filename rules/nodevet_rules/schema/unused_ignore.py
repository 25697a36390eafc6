from nodevet.api import Finding, Findings, Rule, Severity, UnusedIgnore
from nodevet.api.wording import quoted

RULE = Rule("unused-ignore", Severity.NOTE, "An ignore comment hides nothing")


@RULE.on(UnusedIgnore)
def check(ignore: UnusedIgnore) -> Findings:
    if ignore.rule is None:
        yield Finding(
            ignore.span,
            "This comment names no rule in brackets after `ignore`, so it hides nothing.",
            "Write `nodevet: ignore[rule-id] reason`.",
        )
    elif ignore.exists:
        yield Finding(
            ignore.span,
            f"The ignore of {quoted(ignore.rule)} covers no finding, and would hide a future one.",
            "Remove it, or move it above the line that is reported.",
        )
    else:
        hint = f"; did you mean {quoted(ignore.nearest)}?" if ignore.nearest else "."
        yield Finding(
            ignore.span,
            f"The ignore of {quoted(ignore.rule)} hides nothing, as no rule has that id{hint}",
            "Use an id that `nodevet rules` lists.",
        )
