"""Helm's functions that run or stop templates."""

from __future__ import annotations

from nodevet.core.text import Text
from nodevet.core.values import Node, Scalar
from nodevet.read.gotemplate.calls import Site, UnknowableError, function
from nodevet.read.gotemplate.doubts import known_truth
from nodevet.read.gotemplate.operands import is_blank, string
from nodevet.read.gotemplate.parser import parse
from nodevet.read.gotemplate.syntax import TemplateSyntaxError

_CHARACTERS_PARSED_PER_STEP = 2


@function("include")
def include(site: Site, name: str, dot: Node) -> Node:
    evaluator = site.evaluator
    template = evaluator.defined.get(name) or evaluator.library.find(name)
    if template is None:
        evaluator.unresolved[f"the template `{name}`"] = None
        raise UnknowableError
    return string(evaluator.render(template, dot), may_hold_placeholders=True)


@function("tpl")
def render_string(site: Site, text: Text, dot: Node) -> Node:
    if "{{" in text.value:
        site.evaluator.budget.spend(len(text) // _CHARACTERS_PARSED_PER_STEP)
        try:
            parsed = parse(text)
        except TemplateSyntaxError as error:  # it may be another tool's placeholder
            raise UnknowableError from error
        site.evaluator.defined |= parsed.defined
        text = site.evaluator.render(parsed.main, dot)
    return string(text, may_hold_placeholders=True)


@function("required")
def required(site: Site, _message: Node, value: Node) -> Node:
    site.evaluator.objected |= is_blank(value) and not known_truth(value)
    return value


@function("fail")
def fail(site: Site, _message: Node) -> Node:
    site.evaluator.objected = True
    return Scalar.of(site.where[:0])
