"""Finds the built-in rules: each module of `nodevet_rules` that has a page beside it."""

import os
from collections.abc import Collection
from functools import cache
from importlib import import_module
from pathlib import Path

import nodevet_rules
from nodevet.core.errors import unknown
from nodevet.core.rules import Rule

_HOME = os.path.dirname(nodevet_rules.__file__)
AREAS = ("schema", "karpenter", "boot", "versions")


@cache
def built_in_rules() -> dict[str, Rule]:
    rules = {}
    for area in AREAS:
        for name in sorted(os.listdir(os.path.join(_HOME, area))):
            if name.endswith(".md"):
                rule: Rule = import_module(f"nodevet_rules.{area}.{name[:-3]}").RULE
                rule.package = area
                rules[rule.id] = rule
    return rules


def unknown_rule(name: str, known: Collection[str]) -> str:
    return unknown("rule", name, known, "`nodevet rules` lists them")


def page_of(rule: Rule) -> str:
    """Return a rule's Markdown page. A team's own policy has only its summary."""
    if rule.package is None:
        return f"# {rule.id}\n\n{rule.summary}\n"
    return page_file(rule).read_text(encoding="utf-8")


def page_file(rule: Rule) -> Path:
    return Path(_HOME, f"{rule.package}/{rule.id.replace('-', '_')}.md")
