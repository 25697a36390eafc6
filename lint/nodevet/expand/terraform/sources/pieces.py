"""The pieces of user data that modules build from their inputs."""

from nodevet.core.text import HOLE, Text
from nodevet.core.values import Mapping, Scalar, Value
from nodevet.evaluate.hcl.evaluate import evaluate
from nodevet.evaluate.hcl.functions.arguments import Call
from nodevet.evaluate.hcl.functions.files import read_file, render
from nodevet.evaluate.hcl.scope import Scope
from nodevet.evaluate.hcl.values import EvaluationError, NotKnownError, is_blank, is_open
from nodevet.evaluate.userdata.joining import BOOTSTRAP_SCRIPT
from nodevet.expand.model import UserData


def text_of(value: Value, separator: str = "\n") -> Text | None:
    """Return a string, or a list of them joined; None if it is blank or not written."""
    if is_blank(value) or not value.present:
        return None
    hole = value.hole
    if not value.items:
        return value.text or hole
    texts = [item.text or hole for item in value.items if not is_blank(item)]
    return Text.join([*texts, *[hole] * is_open(value)] or [hole[:0]], separator)


def fragments(*values: Value) -> list[UserData]:
    """Return lines that go into the module's own script."""
    return [UserData(text, fragment=True) for text in map(text_of, values) if text]


def around_bootstrap(
    before: Value, arguments: Value, kubelet_arguments: Value | None, after: Value
) -> tuple[list[UserData], bool]:
    """Return the pieces of a script that calls bootstrap.sh, and whether that call is left out.

    The call is spelt out only if the inputs add to it or run after it.
    """
    extra = text_of(arguments, " ")
    kubelet = text_of(kubelet_arguments, " ") if kubelet_arguments else None
    first, last = (
        [piece._replace(is_inside_script=True) for piece in fragments(one)]
        for one in (before, after)
    )
    anchor = extra or kubelet or (last[0].text if last else None)
    if anchor is None:
        return first, True
    words = [anchor[:0].becomes(f"{BOOTSTRAP_SCRIPT} {HOLE}"), *filter(None, [extra])]
    if kubelet:
        words.append('--kubelet-extra-args "' + kubelet + '"')
    return [*first, UserData(Text.join(words, " "), fragment=True), *last], False


def bottlerocket_settings(*values: Value, in_kubernetes_table: bool) -> list[UserData]:
    """Return TOML, which may continue the `settings.kubernetes` table that the module opens."""
    texts = [text for text in map(text_of, values) if text]
    if not texts:
        return []
    whole = Text.join(texts, "\n")
    return [UserData("[settings.kubernetes]\n" + whole if in_kubernetes_table else whole)]


def own_template(path: Value, variables: Value, scope: Scope) -> list[UserData]:
    """Render the template that replaces a module's own."""
    call = Call(path.place, scope, evaluate)
    try:
        rendered = render(call, read_file(call, path), variables).text
    except (EvaluationError, NotKnownError):
        rendered = None
    return [UserData(call.at.becomes(HOLE) if rendered is None else rendered)]


def template_variables(given: dict[str, Value], at: Value) -> Mapping:
    """Return inputs as a module passes them to a template: an unset one is an empty string."""
    entries = {
        name: Scalar("", at.source, at.start, at.start) if value.absent else value
        for name, value in given.items()
    }
    return Mapping(entries, at.place)
