from nodevet.api import OS, Finding, Findings, LaunchConfig, Rule, Scalar, Severity, Span
from nodevet.api.boot import Flaw, SyntaxFault, may_be_a_piece, spoilt_words, users_of
from nodevet.api.wording import quoted

RULE = Rule(
    "shell-syntax",
    Severity.ERROR,
    "A boot script is not valid shell, so bash stops in it",
    syntax=True,
)

_STOPS = "so bash runs the statements before it and fails on the rest"


@RULE.on(LaunchConfig)
def check_nesting(launch: LaunchConfig) -> Findings:
    for fault in launch.boot.syntax_faults if not launch.mismatch else ():
        what, remedy = _described(fault)
        span = fault.token.span()
        message, severity = f"{launch.label} has a script in which {what}.", Severity.ERROR
        if _rests_on_an_arm(span, launch):
            message += " This is not certain: it depends on a condition of the template."
            severity = Severity.NOTE
        elif may_be_a_piece(launch):
            message += " This is not certain: the file may be one piece of a script."
            severity = Severity.NOTE
        remedy += launch.edit_warning
        yield Finding(span, message, remedy, severity, sole_cause=Scalar.of(fault.token))


@RULE.on(LaunchConfig)
def check_encoding(launch: LaunchConfig) -> Findings:
    if launch.os is OS.WINDOWS or launch.mismatch:
        return
    for payload in launch.boot.payloads:
        for word, character in spoilt_words(payload, loses_returns=launch.family is not None):
            if character == "\r":
                what = "CRLF line ends, which cloud-init keeps as the first line ends in LF"
                remedy = "Save the file with LF line ends."
            else:
                what = "a byte order mark in front of a command"
                remedy = "Save the file as UTF-8 without one."
            yield Finding(
                word.span(),
                f"{launch.label} has a script with {what}, so bash takes a stray character for "
                "part of this word.",
                remedy + launch.edit_warning,
            )


def _described(fault: SyntaxFault) -> tuple[str, str]:
    token, missing = _named(fault.token.value), _named(fault.missing)
    match fault.flaw:
        case Flaw.UNCLOSED:
            return f"{token} is never closed, {_STOPS}", f"Close it with {missing}."
        case Flaw.UNOPENED:
            remedy = f"Remove it, or add the {missing} that it belongs to."
            return f"{token} belongs to nothing that is open, {_STOPS}", remedy
        case Flaw.UNFINISHED:
            where = "" if fault.missing == "in" else ", after a `;` or on a line of its own"
            return f"{token} has no {missing}, {_STOPS}", f"Add {missing}{where}."
        case Flaw.ENDLESS:
            what = "a here-document never ends, so the commands below it become its text"
            return what, f"End it with a line that holds only {missing}, unindented."


def _named(token: str) -> str:
    return "a backtick" if token == "`" else quoted(token)


def _rests_on_an_arm(span: Span, launch: LaunchConfig) -> bool:
    """Conditions that go together cannot always be told, so a mix of arms may never be rendered."""
    return any(
        other.span == launch.span
        and other.deployment is launch.deployment
        and other.label == launch.label
        and not other.boot.syntax_faults
        for other in users_of(span, launch.deployment.scan)
    )
