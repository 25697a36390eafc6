"""Helm's functions that run or stop templates."""

from __future__ import annotations

from nodevet.core.text import Text
from nodevet.core.values import Scalar, Value
from nodevet.evaluate.gotemplate.calls import CallContext, UnknowableError, function
from nodevet.evaluate.gotemplate.operands import is_blank, known_truth, string
from nodevet.evaluate.gotemplate.parser import parse
from nodevet.evaluate.gotemplate.syntax import TemplateSyntaxError

_CHARACTERS_PARSED_PER_STEP = 2


@function("include")
def include(site: CallContext, name: str, dot: Value) -> Value:
    evaluator = site.evaluator
    template = evaluator.defined.get(name) or evaluator.library.find(name)
    if template is None:
        evaluator.unresolved[f"the template `{name}`"] = None
        raise UnknowableError
    return string(evaluator.render(template, dot), may_hold_placeholders=True)


@function("tpl")
def render_string(site: CallContext, text: Text, dot: Value) -> Value:
    if "{{" in text.value:
        site.evaluator.step_limit.spend(len(text) // _CHARACTERS_PARSED_PER_STEP)
        try:
            parsed = parse(text)
        except TemplateSyntaxError as error:  # it may be another tool's placeholder
            raise UnknowableError from error
        site.evaluator.defined |= parsed.defined
        text = site.evaluator.render(parsed.main, dot)
    return string(text, may_hold_placeholders=True)


@function("required")
def required(site: CallContext, _message: Value, value: Value) -> Value:
    site.evaluator.objected |= is_blank(value) and not known_truth(value)
    return value


@function("fail")
def fail(site: CallContext, _message: Value) -> Value:
    site.evaluator.objected = True
    return Scalar.of(site.where[:0])
