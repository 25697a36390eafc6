"""Helm's functions that run or stop templates."""

from __future__ import annotations

from nodevet.core.values import Scalar, Value
from nodevet.core.wording import quoted
from nodevet.evaluate.gotemplate.calls import CallContext, Tree, UnknowableError, function
from nodevet.evaluate.gotemplate.marks import unmarked, without_gaps, without_no_value
from nodevet.evaluate.gotemplate.operands import Literal, blank, known_truth, string, voided
from nodevet.evaluate.gotemplate.parser import parse
from nodevet.evaluate.gotemplate.printing import printed
from nodevet.evaluate.gotemplate.stops import Basis, Stop, basis_of
from nodevet.evaluate.gotemplate.syntax import TemplateSyntaxError
from nodevet.read.placeholders import has_placeholder

_CHARACTERS_PARSED_PER_STEP = 2


@function("include")
def include(site: CallContext, named: Value, dot: Value) -> Value:
    if named.string is None:
        raise UnknowableError
    evaluator, name = site.evaluator, unmarked(named.string)
    template = evaluator.defined.get(name) or evaluator.library.find(name)
    if template is None:
        evaluator.unresolved[f"the template `{name}`"] = None
        if evaluator.library.is_whole:
            cause = f"no template {quoted(name)} is defined" if isinstance(named, Literal) else ""
            cause = cause or "no template has the name that is computed here"
            remedy = "Correct the name, or define the template."
            evaluator.note(Stop(site.where, cause, remedy, basis_of(named), lacks_template=True))
        raise UnknowableError
    return string(evaluator.render(template, voided(dot)), may_hold_placeholders=True)


@function("tpl")
def render_string(site: CallContext, written: Tree, dot: Value) -> Value:
    text = blank(site.where).text if written.absent else without_gaps(printed(written))
    if "{{" in text.value:
        site.evaluator.step_limit.spend(len(text) // _CHARACTERS_PARSED_PER_STEP)
        try:
            parsed = parse(text)
        except TemplateSyntaxError as error:
            is_escaped = "\\" in text.value  # `toYaml` may write it where Go's does not
            if not (error.is_ours or is_escaped or has_placeholder(text.value.replace("{{", ""))):
                cause = f"the text that goes to `tpl` does not parse ({error.cause})"
                site.evaluator.note(Stop(text, cause, "Correct the action.", Basis.VALUES))
            raise UnknowableError from error
        site.evaluator.defined |= parsed.defined
        text = without_no_value(site.evaluator.render(parsed.main, voided(dot)))
    return string(text, may_hold_placeholders=True)


@function("required")
def required(site: CallContext, message: Value, value: Value) -> Value:
    if value.absent or (value.string is not None and not known_truth(value)):
        cause = "a value that the chart requires is not set"
        _object(site, cause + _saying(message), "Set it in the release's values.")
    return value


@function("fail")
def fail(site: CallContext, message: Value) -> Value:
    cause = "the chart calls `fail` with these values"
    _object(site, cause + _saying(message), "Give it the values that it asks for.")
    return Scalar.of(site.where[:0])


def _saying(message: Value) -> str:
    """A computed message may hold a secret value."""
    is_written = message.string and message.text and message.text.verbatim
    return f" ({quoted(message.string)})" if is_written else ""


def _object(site: CallContext, cause: str, remedy: str) -> None:
    site.evaluator.note(Stop(site.where, cause, remedy, Basis.BLANKS, is_objection=True))
